// Drives `docket serve` as a teacher and a student. `cargo test -- --ignored` runs it in a scratch folder.
// With SCREENSHOTS naming a folder, it leaves a picture of each view there.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ADMIN, downloaded, drop, inspect, sees, serve, shows } from "./served.js";
import { MARKUP, texts, write } from "./support.js";

const RIGHT = "import time\na, b = map(int, input().split())\ntime.sleep(0.7 * (a == 3))\nprint(a + b)";

for (const [name, a] of [["open/1", 1], ["open/2", 2], ["open/3", 3], ["secret/1", 8642], ["secret/2", 3]]) {
  write(`cases/${name}.in`, `${a} 1\n`);
  write(`cases/${name}.out`, `${a + 1}\n`);
}
write("config.toml", "[groups.examples]\ncases = 'open/*'\npoints = 30\nscoring = 'sum'\n[groups.final]\ncases = 'secret/*'\npoints = 70\nhidden = true");

const server = await serve("-j", "1", "--upload-limit", "1");
const signIn = server.signIn;
const tokens = {};

test("a wrong token is turned away", async (context) => {
  const page = await signIn(context, "wrong 토큰");
  await sees(page, "The token is missing, wrong or revoked.");
  await page.getByLabel("Token").waitFor();
  await inspect(page, "sign-in");
});

test("the teacher issues tokens from a roster", async (context) => {
  const page = await signIn(context, ADMIN);
  await page.getByRole("link", { name: "People" }).click();
  await sees(page, "Nobody has a token yet.");
  await drop(page, "class.csv", `name\ns01\n${MARKUP}\ns03\n`);
  const sheet = await downloaded(page, "Download as CSV");
  for (const row of sheet.trim().split("\n").slice(1)) tokens[row.split(",")[0]] = row.split(",")[1];
  assert.deepEqual(Object.keys(tokens), ["s01", MARKUP, "s03"]);
  await shows(page, "#fresh code", Object.values(tokens));
  await page.getByRole("button", { name: "Revoke" }).nth(2).click();
  await sees(page, "revoked");
  await inspect(page, "students");
});

test("a student drops a file, watches the cases turn green and reads the feedback", async (context) => {
  const page = await signIn(context, tokens.s01);
  await drop(page, "big.py", "#".repeat(2 ** 20 + 1));
  await sees(page, "NOT submitted: big.py, since it is larger than 1 MiB.");
  await drop(page, "first.py", `print(2 if input() == '1 1' else '</script>${MARKUP}')`);
  await sees(page, "Marks by group");
  await shows(page, ".tiles li", ["AC", "WA", "WA", "WA", "WA"]);
  assert.deepEqual((await texts(page, ".pane .differs")).slice(0, 2), ["3", `</script>${MARKUP}`]);
  assert.doesNotMatch(await page.content(), /secret\/|8642/);
  await inspect(page, "feedback");

  await page.evaluate(() => history.back());
  await page.setInputFiles(".drop input", { name: "second.py", mimeType: "text/plain", buffer: Buffer.from(RIGHT) });
  await page.locator("#view:has(.badge.waiting) .tiles .badge.AC").first().waitFor();
  await inspect(page, "live");
  await sees(page, "Hidden cases: 2 AC.");
  await page.reload();
  await page.getByRole("link", { name: "All submissions" }).click();
  await sees(page, "counts");
  await page.locator(".mark").waitFor();
  await shows(page, ".mark strong", ["100 / 100"]);
  await shows(page, "#list td:last-child", ["100 / 100", "10 / 100"]);
  assert.ok(await page.locator("#tabs").isHidden());
  await inspect(page, "submissions");

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.reload();
  await page.getByLabel("Token").waitFor();
});

test("names stay text, and the page fits a phone", async (context) => {
  const page = await signIn(context, tokens[MARKUP], { viewport: { width: 375, height: 700 }, colorScheme: "dark" });
  await drop(page, `${MARKUP}.py`, "print(");
  await sees(page, "It could not be built");
  await page.evaluate(() => history.back());
  await page.locator("#list table").waitFor();
  assert.deepEqual([await texts(page, "h1"), await page.locator("img").count()], [[MARKUP], 0]);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await inspect(page, "phone");
});

test("the teacher sees the grid and the queue, rejudges, and takes the gradebook", async (context) => {
  const page = await signIn(context, ADMIN);
  await page.getByLabel("Student", { exact: true }).fill("s01");
  await page.waitForFunction(() => document.querySelectorAll("#list tbody tr").length === 2);
  await inspect(page, "everyone");
  await page.getByRole("link", { name: "Class" }).click();
  await page.locator("#grid td").first().waitFor();
  await shows(page, "#grid tbody th", ["100s01", `0${MARKUP}`, "0s03"]);
  await inspect(page, "class");

  write("cases/open/1.out", "0\n");
  await page.getByRole("link", { name: "Queue" }).click();
  await page.getByRole("button", { name: "Rejudge everything" }).click();
  await sees(page, "Queued 3 to be judged again");
  await sees(page, "(rejudge)");
  await inspect(page, "queue");
  await sees(page, "Nothing is waiting.");

  await page.getByRole("link", { name: "Class" }).click();
  const sheet = await downloaded(page, "Download the gradebook");
  assert.equal(sheet, `\ufeffname,verdict,score,examples,final\r\ns01,WA,90,20,70\r\n${MARKUP},CE,0,0,0\r\ns03,MISS,0,0,0\r\n`);
});
