// Starts `docket serve`, and signs in to its page.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { browser, checkAccessibility, picture, texts } from "./support.js";

export const ADMIN = "the-administrators-own-token";

export async function serve(...options) {
  let [child, url] = [null, "http://127.0.0.1:0"];
  const start = async () => {
    const settings = { env: { ...process.env, DOCKET_TOKEN: ADMIN }, stdio: ["ignore", "ignore", "pipe"] };
    child = spawn(process.env.DOCKET, ["serve", "--listen", url.slice("http://".length), ...options], settings);
    url = await new Promise((resolve, reject) => {
      createInterface(child.stderr).on("line", (line) => line.includes("listening on") && resolve(line.split(" ").at(-1)));
      once(child, "exit").then(() => reject(new Error("the server ended")));
    });
  };
  const stop = () => child.kill() && once(child, "exit");
  after(() => child.kill());
  await start();

  const call = async (method, route, body) => {
    const reply = await fetch(`${url}/api/${route}`, { method, body, headers: { authorization: `Bearer ${ADMIN}` } });
    assert.ok(reply.ok, `${route}: ${reply.status}`);
    return reply.status === 204 ? null : reply.json();
  };

  /** Fails the test if the page raises an error, breaks its own policy, or fetches anything from elsewhere. */
  const signIn = async (context, token, settings = {}) => {
    const page = await browser.newPage({ viewport: { width: 1200, height: 850 }, timezoneId: "UTC", locale: "en-GB", ...settings });
    const surprises = [];
    page.on("pageerror", (error) => surprises.push(error));
    page.on("dialog", (dialog) => (dialog.type() === "confirm" ? dialog.accept() : surprises.push(dialog.message())));
    page.on("console", (message) => /status of 4|net::ERR_/.test(message.text()) || surprises.push(message.text()));
    page.on("request", (request) => request.url().includes(url) || surprises.push(request.url()));
    context.after(() => page.close().then(() => assert.deepEqual(surprises, [])));
    await page.goto(url);
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
    return page;
  };
  return { start, stop, call, signIn };
}

/** Checks the view as it stands, and leaves a picture of it if one is wanted. */
export async function inspect(page, name) {
  await picture(page, name);
  await checkAccessibility(page, name);
}

export async function drop(page, name, content) {
  await page.locator(".drop").waitFor();
  const dataTransfer = await page.evaluateHandle(([name, content]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([content], name));
    return transfer;
  }, [name, content]);
  await page.dispatchEvent(".drop", "drop", { dataTransfer });
}

export async function downloaded(page, label) {
  const press = () => page.getByRole("button", { name: label }).click();
  if (browser.browserType().name() === "chromium") {
    const [download] = await Promise.all([page.waitForEvent("download"), press()]);
    return readFileSync(await download.path(), "utf8");
  }
  // Playwright does not hear of Firefox's downloads, so the file is taken as the page hands it over.
  await page.evaluate(() => {
    window.saved = null;
    URL.createObjectURL = (blob) => (window.saved = blob);
    HTMLAnchorElement.prototype.click = () => {};
  });
  await press();
  await page.waitForFunction(() => window.saved);
  return page.evaluate(async () => new TextDecoder("utf-8", { ignoreBOM: true }).decode(await window.saved.arrayBuffer()));
}

export const sees = (page, text) => page.getByText(text).first().waitFor();

/** Waits for exactly these texts, since the view before may still be on the screen. */
export async function shows(page, selector, expected) {
  for (let tries = 0; tries < 300 && !isDeepStrictEqual(await texts(page, selector), expected); tries++) await pause(100);
  assert.deepEqual(await texts(page, selector), expected);
}
