import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";

const root = join(import.meta.dirname, "../../..");
const binary = join(root, "build/bin/torchrift");
const env = { ...process.env, PYTHONPATH: join(root, "tests/targets"), FAULT: "value" };

export const chromium =
  process.env.TORCHRIFT_CHROMIUM ??
  ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => (process.env.PATH ?? "").split(":").map((folder) => join(folder, name)))
    .find(existsSync);

export function torchrift(cwd: string, ...words: string[]) {
  return JSON.parse(
    execFileSync(binary, [...words, "--json"], { cwd, env, stdio: "pipe" }).toString(),
  );
}

export async function serve(cwd: string, use: (url: string) => Promise<void>, ...flags: string[]) {
  const server = spawn(binary, ["dashboard", "--port", "0", ...flags], { cwd });
  const [said] = await once(server.stdout, "data");
  try {
    await use(/http\S+/.exec(`${said}`)[0]);
  } finally {
    server.kill();
    await once(server, "exit");
  }
}

export const test = base.extend({
  // Two campaigns on a library whose `clone` gives wrong values and whose `flip` raises markup.
  campaigns: [
    async ({ browserName }, use) => {
      const folder = mkdtempSync(join(tmpdir(), browserName));
      const flags =
        "fuzz --jobs 1 --family tensor --reduce-share 1 --no-replay --seed 1 --cases".split(" ");
      torchrift(folder, ...flags, "20", "--kernel", "kernels:clone=clone");
      torchrift(folder, ...flags, "20", "--kernel", "kernels:flip=flip");
      await use(folder);
      rmSync(folder, { recursive: true });
    },
    { scope: "worker" },
  ],
  folder: async ({ campaigns }, use) => {
    const folder = mkdtempSync(join(campaigns, "copy"));
    copyFileSync(join(campaigns, "torchrift.db"), join(folder, "torchrift.db"));
    await use(folder);
  },
  baseURL: async ({ folder }, use) => serve(folder, use),
  page: async ({ page }, use) => {
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on(
      "console",
      (message) => /Security Policy/.test(message.text()) && problems.push(message.text()),
    );
    await use(page);
    expect(problems).toEqual([]);
  },
});
