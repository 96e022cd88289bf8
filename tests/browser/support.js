import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { after } from "node:test";
import axe from "axe-core";
import { chromium, firefox } from "playwright-core";

export const MARKUP = "<img src=x onerror=alert(1)>";

const which = (...names) => execFileSync("sh", ["-c", names.map((name) => `command -v ${name}`).join(" || ")], { encoding: "utf8" }).trim();

// Playwright loses track of a page that Back takes from memory.
const firefoxUserPrefs = { "browser.sessionhistory.max_total_viewers": 0 };
// From version 1.65 on, Playwright sends Debian's Firefox a command that it does not know.
export const browser = await (process.env.ENGINE === "firefox"
  ? firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX ?? which("firefox-esr", "firefox"), firefoxUserPrefs })
  : chromium.launch({ executablePath: process.env.CHROMIUM ?? which("chromium") }));
after(() => browser.close());

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export const texts = (page, selector) => page.locator(selector).allTextContents();

/** With SCREENSHOTS naming a folder, it leaves a picture there. */
export async function picture(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });
}

/** Fails the test if axe finds that the page breaks a rule of WCAG 2.1, level AA. */
export async function checkAccessibility(page, name) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const options = { runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], resultTypes: ["violations"], preload: false };
  const { violations } = await page.evaluate((options) => window.axe.run(options), options);
  assert.deepEqual(violations.map(({ id, nodes }) => `${name}: ${id}: ${nodes[0].html}`), []);
}
