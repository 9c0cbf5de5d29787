import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { serve, test, torchrift } from "./site";

const CLONE = "Wrong result for clone";
const MARKUP = "<img src=x onerror=";

const idOf = (folder: string, title: string) =>
  torchrift(folder, "list").find((finding) => finding.title.includes(title)).id;

test("from the overview to a reproducer in the clipboard and in a file", async ({
  page,
  folder,
}) => {
  await page.goto("/");
  await expect(page.getByRole("region", { name: "New" })).toContainText(MARKUP);
  await expect(page.getByRole("region", { name: "New" })).not.toContainText(CLONE);
  await page.getByRole("link", { name: "in all" }).click();
  await page.getByRole("link", { name: CLONE, exact: true }).click();
  const { reproducer, id } = torchrift(folder, "repro", idOf(folder, CLONE));
  const section = page.getByRole("region", { name: "Reproducer" });
  await expect(section.locator(".hljs-keyword").first()).toHaveText("import");
  await section.getByRole("button", { name: "Copy" }).click();
  await expect(section.getByRole("button")).toHaveText("Copied");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(reproducer);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    section.getByText("Download").click(),
  ]);
  expect(download.suggestedFilename()).toBe(`repro_${id}.py`);
  expect(readFileSync(await download.path(), "utf8")).toBe(reproducer);
  await expect(page.locator("mark").first()).toBeVisible();
  await expect(page.getByText("against float64: 0 in eager, 1 in")).toBeVisible();
  await expect(page.getByRole("list", { name: "Stages" })).toContainText("aot: agrees");
  await expect(page.locator(".graph")).toContainText("clone");
});

test("filters, search and order are kept in the address", async ({ page }) => {
  await page.goto("/#/findings");
  const titles = page.locator("a.title");
  await expect(titles.first()).toContainText("Wrong");
  await page.getByRole("link", { name: "Kind" }).click();
  await expect(titles.first()).toContainText(MARKUP);
  await page.getByLabel("operator").selectOption("flip");
  await page.reload();
  await expect(titles).toHaveCount(1);
  await expect(page.getByLabel("operator")).toHaveValue("flip");
  await page.getByRole("searchbox").fill("no such title");
  await expect(page.getByText("No finding matches.")).toBeVisible();
  expect(page.url()).toContain("sort=-kind&operator=flip&q=no+such+title");
});

test("triage and undo, one finding and several by keyboard", async ({ page, folder }) => {
  const id = idOf(folder, CLONE);
  await page.goto(`/#/findings/${id}`);
  await page.getByLabel("Decision").selectOption("reported");
  await page.getByLabel("Note").fill("<b>mine</b>");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.locator(".history")).toContainText("<b>mine</b>");
  expect(torchrift(folder, "show", id).triage).toBe("reported");
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(page.locator(".history")).toContainText("undone");
  await expect(page.getByLabel("Note")).toHaveValue("");

  await page.goto("/#/findings");
  await expect(page.locator("a.title").first()).toBeVisible();
  for (const key of "jxjx") await page.keyboard.press(key);
  await page.getByRole("button", { name: "not-a-bug" }).press("Enter");
  await expect(page.locator("td [data-status=not-a-bug]")).toHaveCount(2);
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(page.locator("td [data-status=not-a-bug]")).toHaveCount(0);
  expect(torchrift(folder, "list").filter((finding) => finding.triage)).toEqual([]);
});

test("markup stays text, also in an export, which filters by itself", async ({
  page,
  folder,
  baseURL,
}) => {
  const copy = pathToFileURL(join(folder, torchrift(folder, "dashboard", "--export", "site").page));
  for (const site of [baseURL, copy.href]) {
    await page.goto(`${site}#/findings?operator=flip&campaign=2`);
    await expect(page.locator("a.title")).toHaveCount(1);
    await page.locator("a.title").click();
    await expect(page.getByRole("heading", { level: 1 })).toContainText(MARKUP);
    await expect(page.locator(".traceback")).toContainText(MARKUP);
    await expect(page.getByRole("region", { name: "Issue draft" })).toContainText(`\\${MARKUP}`);
    await expect(page.locator("img")).toHaveCount(0);
  }
  await expect(page.getByText("read-only copy")).toBeVisible();
  await expect(page.getByRole("button", { name: "Save" })).toHaveCount(0);
});

test("campaigns are compared, and coverage tells what was never run", async ({ page }) => {
  await page.goto("/#/campaigns");
  for (const id of [1, 2]) await page.getByLabel(`Select ${id}`).check();
  await page.getByRole("link", { name: "Compare" }).click();
  const only = page.getByRole("region", { name: "only in campaign 1" });
  await expect(only).toContainText(CLONE);
  await expect(only.locator("figcaption")).toHaveText("Not tried in campaign 2");
  await page.goto("/#/campaigns/2");
  await expect(page.getByRole("region", { name: "Cases" })).toContainText("kernels:flip");
  await page.getByRole("main").getByRole("link", { name: "Coverage" }).click();
  await expect(page.getByRole("cell", { name: "flip", exact: true })).toBeVisible();
  const unused = page.getByRole("region", { name: "Never exercised" });
  await expect(unused).toContainText(/ special_\w+,/);
  await expect(unused).not.toContainText(" flip,");
});

test("no page is wider than a phone", async ({ page, folder }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  for (const path of [
    "",
    "findings",
    `findings/${idOf(folder, CLONE)}`,
    "campaigns/1",
    "coverage",
  ]) {
    await page.goto("about:blank");
    await page.goto(`/#/${path}`);
    await expect(page.locator("td").first()).toBeVisible();
    expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(375);
  }
});

test("an empty database says what to type", async ({ page, folder }) => {
  const visit = async (url) => {
    await page.goto(url);
    await expect(page.getByText("torchrift fuzz --time 10m --db 'my night.db'")).toBeVisible();
  };
  await serve(mkdtempSync(join(folder, "empty")), visit, "--db", "my night.db");
});

test("a stale page overwrites nothing, and a double click stores once", async ({
  page,
  folder,
}) => {
  const id = idOf(folder, CLONE);
  await page.goto(`/#/findings/${id}`);
  await page.getByLabel("Note").fill("mine");
  torchrift(folder, "triage", id, "confirmed");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("alert")).toContainText("changed meanwhile");
  await expect(page.getByLabel("Decision")).toHaveValue("confirmed");
  await page.getByRole("button", { name: "Save" }).dblclick();
  await expect(page.locator(".history li")).toHaveCount(2);
  torchrift(folder, "triage", id, "reported");
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(page.getByRole("alert")).toContainText("changed meanwhile");
  expect(torchrift(folder, "show", id)).toMatchObject({
    triage: "reported",
    note: "mine",
    revision: 3,
  });

  await page.goto("/#/findings");
  await page.getByLabel(`Select ${id}`).check();
  await page.getByRole("button", { name: "confirmed" }).dblclick({ delay: 200 });
  await expect(page.getByText("Marked 1.")).toBeVisible();
  expect(torchrift(folder, "show", id)).toMatchObject({ triage: "confirmed", revision: 4 });
});

test("ticks and an unsaved note outlive a search and Back, and shift no row", async ({
  page,
  folder,
}) => {
  const id = idOf(folder, CLONE);
  await page.goto("/#/findings");
  const tick = page.getByLabel(`Select ${id}`);
  const before = await tick.boundingBox();
  await tick.check();
  await expect(page.getByText("Mark 1")).toBeInViewport();
  expect(await tick.boundingBox()).toEqual(before);
  await page.getByRole("searchbox").fill("img onerror");
  await expect(page.getByText("1 not on this page")).toBeVisible();
  await page.locator("a.title").click();
  await page.getByLabel("Note").fill("half a thought");
  await page.goBack();
  await expect(page.getByText("Mark 1")).toBeVisible();
  await page.goForward();
  await expect(page.getByLabel("Note")).toHaveValue("half a thought");
});

test("a killed campaign, a wrong shape, a cut tensor and a Python value say what they are", async ({
  page,
  folder,
}) => {
  const id = idOf(folder, CLONE);
  const database = new DatabaseSync(join(folder, "torchrift.db"));
  const observe = (eager, other) => {
    const { expression: name, step } = JSON.parse(
      database.prepare("SELECT evidence FROM findings WHERE id = ?").get(id).evidence,
    );
    const side = (facts) =>
      JSON.stringify({
        outcome: "returned",
        snapshots: [{ role: "output", name, step, ...facts }],
      });
    database.prepare("UPDATE observations SET eager = ?, other = ?").run(side(eager), side(other));
    return page.goto("about:blank").then(() => page.goto(`/#/findings/${id}`));
  };
  const zeros = (size) => ({ dtype: "int64", shape: [size], integers: "00".repeat(8 * size) });
  const difference = page.getByRole("region", { name: "What differs" });
  await observe(zeros(5000), zeros(3));
  await expect(difference).toContainText("differs in its shape. Only 4,096 elements are shown.");
  await expect(difference).not.toContainText("that differ: 0");
  await observe({ type: "str", text: "'a'" }, { type: "bytes", text: "b'a'" });
  await expect(difference.getByRole("row").last()).toContainText("'a' (str)b'a' (bytes)");

  database.exec("UPDATE campaigns SET ended_at = NULL, updated_at = '2020-01-01T00:00:00.000Z'");
  await page.goto("/");
  await expect(page.getByText("killed")).toBeVisible();
  database.close();
});
