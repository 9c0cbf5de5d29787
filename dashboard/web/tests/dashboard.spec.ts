import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { chromium, serve, test, torchrift } from "./site";

test.skip(!chromium && !process.env.TORCHRIFT_NEEDS_BROWSER, "no Chromium on the path");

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
  await expect(page.getByRole("region", { name: "only in campaign 1" })).toContainText(CLONE);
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
  await serve(mkdtempSync(join(folder, "empty")), async (url) => {
    await page.goto(url);
    await expect(page.getByText("torchrift fuzz --time 10m")).toBeVisible();
  });
});
