// Writes reports with the binary in $DOCKET, and opens them.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { browser, write } from "./support.js";

export const PHONE = { viewport: { width: 390, height: 800 } };

export function docket(code, ...words) {
  const { status, stderr } = spawnSync(process.env.DOCKET, words, { encoding: "utf8" });
  assert.equal(status, code, stderr);
}

/** Runs a command so that it writes NAME.html, and returns its JSON report. */
export function report(name, code, ...words) {
  docket(code, ...words, "--html", `${name}.html`, "--json", `${name}.json`);
  return JSON.parse(readFileSync(`${name}.json`, "utf8"));
}

/** Writes cases whose answer is their input, which counts up from 1. */
export function echoCases(folder, names) {
  names.forEach((name, at) => ["in", "out"].forEach((end) => write(`${folder}/${name}.${end}`, `${at + 1}\n`)));
}

export const numbers = (count) => Array.from({ length: count }, (_, at) => at + 1);

/** Fails the test if the page raises an error, opens a dialog or fetches anything. */
export async function open(context, file, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  const [url, surprises] = [pathToFileURL(resolve(file)).href, []];
  page.on("pageerror", (error) => surprises.push(error));
  page.on("dialog", (dialog) => surprises.push(dialog.message()));
  page.on("console", (message) => surprises.push(message.text()));
  page.on("request", (request) => request.url() === url || request.url().startsWith("data:") || surprises.push(request.url()));
  context.after(() => page.close().then(() => assert.deepEqual(surprises, [])));
  await page.goto(url);
  return page;
}

export const chosen = (page) => page.locator("#detail h2").textContent();

/** Lines may break anywhere on paper, so texts are compared without their white space. */
export const squeezed = (text) => text.normalize("NFKC").replace(/\s/g, "");

/** Prints the page to print.pdf, and returns the text on it. */
export async function printed(page, name) {
  // Playwright gives Firefox a size in inches, which Firefox takes for centimetres.
  const bytes = await page.pdf(browser.browserType().name() === "firefox" ? { width: "21in", height: "29.7in" } : { format: "A4" });
  write("print.pdf", bytes);
  if (process.env.SCREENSHOTS) write(`${process.env.SCREENSHOTS}/${name}.pdf`, bytes);
  return squeezed(execFileSync("pdftotext", ["-raw", "print.pdf", "-"], { encoding: "utf8", maxBuffer: 2 ** 26 }));
}

/** Checks that each piece of text that the page shows or folds away is on paper too, and returns the printed text. */
export async function checkPrint(page, name) {
  const pieces = await page.evaluate(() => {
    const [walker, found] = [document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), []];
    const controls = "button, form, select, noscript, [hidden], #scroller, #place, .on-screen, .eyebrow";
    while (walker.nextNode()) {
      const { data, parentElement } = walker.currentNode;
      // The labels of a histogram wrap side by side, so their words come back from paper in another order.
      if (!parentElement.closest(controls)) found.push(...data.split(parentElement.closest(".spread") ? " " : "\n"));
    }
    return found;
  });
  const paper = await printed(page, name);
  assert.deepEqual(pieces.filter((piece) => !paper.includes(squeezed(piece))), [], name);
  return paper;
}
