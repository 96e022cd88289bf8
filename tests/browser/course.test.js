// Drives a course of 30 students as its teacher, its assistant and its students. `cargo test -- --ignored` runs it in a scratch folder.
// With SCREENSHOTS naming a folder, it leaves a picture of each view there.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { ADMIN, downloaded, drop, inspect, sees, serve, shows } from "./served.js";
import { MARKUP, texts, write } from "./support.js";

const RIGHT = "print(sum(map(int, input().split())))\n";
const LONG_NAME = "Maximiliana Featherstonehaugh-Cholmondeley";
const PHONE = { viewport: { width: 375, height: 700 } };
const GROUPS = "[groups.examples]\ncases = 'open/*'\npoints = 40\nscoring = 'sum'\n[groups.final]\ncases = 'secret/*'\npoints = 60\nhidden = true";
const inHours = (hours) => new Date(Date.now() + hours * 3600e3).toISOString();

function assignment(name, rules, more = "") {
  for (const [file, a] of [["open/1", 1], ["open/2", 2], ["secret/1", 8642]]) {
    write(`course/${name}/cases/${file}.in`, `${a} 1\n`);
    write(`course/${name}/cases/${file}.out`, `${a + 1}\n`);
  }
  write(`course/${name}/config.toml`, `[assignment]\n${rules}\n${GROUPS}\n${more}`);
}

assignment("sums", "title = 'Sums'\nmark = 'latest'");
assignment("checked", "title = 'Checked'", "[check]\nchecker = 'check.c'\n[languages.go]\ntool = 'no-such-compiler'");
assignment("past", `title = 'Past'\ndue = '${inHours(-25)}'\nlate_penalty = 10`, "[groups.style]\nmanual = true\npoints = 10");
assignment("held", `title = 'Held'\ndue = '${inHours(48)}'\nweight = 2`);
assignment("next", `title = 'Next'\nopens = '${inHours(48)}'`);
write("course/checked/check.c", "int main() { return 0; }");
write("course/held/README.md", `# Two numbers\n\nPrint their *sum*. ${MARKUP} [x](javascript:alert(1))\n\n\`\`\`\n1 2\n\`\`\`\n`);

const server = await serve("--course", "course", "--rate-limit", "100");
const { call, signIn } = server;
const names = ["Ada Lovelace", "José Ruiz", LONG_NAME, ...Array.from({ length: 27 }, (_, at) => `s${at + 4}`)];
const roster = (people) => `name,id\n${people.map((name, at) => `${name},${at + 1}`).join("\n")}`;
const tokens = Object.fromEntries((await call("POST", "tokens", roster(names))).tokens.map(({ name, token }) => [name, token]));

async function send(to, name, source) {
  const body = new FormData();
  body.append("name", name);
  body.append("file", new File([source], "main.py"));
  return (await call("POST", `assignments/${to}/submissions`, body)).id;
}

async function drain() {
  for (let tries = 0; (await call("GET", "queue")).length; tries++) await pause(100).then(() => assert.ok(tries < 1200));
}

async function open(context, token, hash, settings) {
  const page = await signIn(context, token, settings);
  await page.locator("#sign-out").waitFor();
  await page.evaluate((to) => (location.hash = to), hash);
  return page;
}

function zipOf(files) {
  const script = "import json, sys, zipfile\nwith zipfile.ZipFile('made.zip', 'w') as z:\n for name, text in json.loads(sys.argv[1]).items(): z.writestr(name, text)";
  execFileSync("python3", ["-c", script, JSON.stringify(files)]);
  return { name: "work.zip", mimeType: "application/zip", buffer: readFileSync("made.zip") };
}

const press = (page, name) => page.getByRole("button", { name, exact: true }).first().click();
const markRow = (page, name) => page.locator("#marks tr", { hasText: name });

/** Lists the words, outside code, that the layout has broken across lines. */
const brokenWords = (page) =>
  page.evaluate(() => {
    const [walker, broken] = [document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), []];
    while (walker.nextNode()) {
      for (const { 0: word, index } of walker.currentNode.data.matchAll(/\p{L}{2,20}/gu)) {
        const range = new Range();
        range.setStart(walker.currentNode, index);
        range.setEnd(walker.currentNode, index + word.length);
        if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1 && !walker.currentNode.parentElement.closest("pre, code")) broken.push(word);
      }
    }
    return document.documentElement.scrollWidth > innerWidth ? [...broken, "the page is too wide"] : broken;
  });

for (const [at, name] of names.entries()) await send("sums", name, at % 3 ? `${RIGHT}x = ${at}` : `print(2)\nx = ${at}`);
await drain();

test("a changed or added case makes the results stale, and the grid keeps the gradebook's marks", async (context) => {
  const page = await open(context, ADMIN, "class/sums");
  await sees(page, "Graded");
  await inspect(page, "class");
  write("course/sums/cases/open/3.in", "5 5\n");
  write("course/sums/cases/open/3.out", "10\n");
  await sees(page, "30 of 30 students to rejudge");
  assert.equal(await page.locator(".sign.good").count(), 0);
  await call("POST", "assignments/sums/rejudge?id=1");
  await sees(page, "29 of 30 students to rejudge");
  await inspect(page, "stale");
  const sheet = (await downloaded(page, "Download the gradebook")).split("\r\n").slice(1, 4);
  assert.deepEqual(await texts(page, "#grid tbody th b").then((marks) => marks.slice(0, 3)), ["13.33", "100", "100"]);
  assert.deepEqual(sheet.map((row) => row.split(",")[2].slice(0, 5)), ["13.33", "100", "100"]);
  await press(page, "Rejudge them");
  await sees(page, "Graded");
  write("course/sums/cases/open/3.out", "11\n");
  await sees(page, "Out of date");
  write("course/sums/cases/open/3.out", "10\n");
  await sees(page, "Graded");
});

test("a broken checker is a notice with its cause, and stops only its own assignment", async (context) => {
  const [teacher, student] = [await open(context, ADMIN, "assignments"), await open(context, tokens.s4, "assignments/checked")];
  write("course/checked/check.c", "int main() { return 0 }");
  await drop(student, "main.py", RIGHT);
  await sees(student, "Kept, and waiting until the teacher has fixed");
  await sees(teacher, /Checked: judging waits.*does not compile.*expected/s);
  await inspect(teacher, "assignments");
  write("course/checked/check.sh", "#!/bin/sh\nno-such-diff $2 $3 || exit 1\n");
  execFileSync("chmod", ["+x", "course/checked/check.sh"]);
  write("course/checked/config.toml", readFileSync("course/checked/config.toml", "utf8").replace("check.c", "check.sh"));
  await sees(teacher, /the checker does not accept the answer file.*no-such-diff/s);
  await sees(student, "There is no mark yet");
  write("course/checked/check.sh", "#!/bin/sh\ncmp -s $2 $3\n");
  await sees(teacher, "Results that are out of date");
  await press(teacher, "Rejudge them");
  await sees(student, "Marks by group");
});

test("a roster that is given again splits nobody, and a slip makes nobody new", async (context) => {
  const page = await open(context, ADMIN, "students");
  await page.locator("tr", { hasText: "s30" }).getByRole("button", { name: "Revoke" }).click();
  await sees(page, "revoked");
  await drop(page, "class.csv", roster(["ADA LOVELACE", ...names.slice(1), "José Ruiz"]));
  await sees(page, "Still revoked");
  await shows(page, "#fresh td.name", ["José Ruiz (31)"]);
  await drop(page, "main.py", "x\ny");
  await sees(page, "main.py is no roster");
  assert.equal(await page.locator("#list tbody tr").count(), 31);
  await inspect(page, "people");

  await page.locator("#list tr", { hasText: "(31)" }).getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Merge into").selectOption("José Ruiz");
  await press(page, "Save");
  await page.locator("#fresh:empty").waitFor({ state: "attached" });
  await page.evaluate(() => (location.hash = "assignments/sums"));
  await page.getByLabel("Submit for").fill("Ada Lovelase");
  await drop(page, "main.py", RIGHT);
  await sees(page, "no student is called Ada Lovelase");
  assert.equal((await call("GET", "people")).people.length, 30);
});

test("the rules are stored, students' open tabs follow them, and a download is what the screen shows", async (context) => {
  const [page, student] = [await open(context, ADMIN, "class/sums"), await open(context, tokens.s5, "assignments/sums")];
  await sees(student, "No deadline");
  await page.locator("#grid td").first().waitFor();
  await page.getByLabel("Due", { exact: true }).fill("2001-02-03");
  await press(page, "Download the gradebook");
  await sees(page, "Save the rules first");
  await press(page, "Save the rules");
  await sees(student, "Due 3 Feb 2001, 23:59");
  await sees(student, "all that you sent came too late");
  assert.match(await downloaded(page, "Download the gradebook"), /s5,MISS,0/);

  await page.getByLabel("Count the").selectOption("best");
  await page.getByRole("link", { name: "Queue" }).click();
  await sees(page, "Your changes to the rules were not saved");
  await page.evaluate(() => history.back());
  await sees(page, "Due 3 Feb 2001, 23:59:59 UTC · the latest submission counts");
  await page.getByLabel("Due", { exact: true }).fill("");
  await page.getByLabel("Due, at").fill("");
  await press(page, "Save the rules");
  await sees(student, "No deadline");
  await call("PUT", "assignments/sums/adjustments/s5", '{"points": -7}');
  assert.match(await downloaded(page, "Download the gradebook"), /s5,AC,93/);
  assert.match(await markRow(page, "s5").textContent(), /93 \/ 100/);

  await page.getByLabel("Moodle's worksheet").setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer: Buffer.from("Identifier,Full name,Status,Grade,Maximum Grade\nParticipant 9,s5,,,10.00\n") });
  assert.match(await downloaded(page, "Fill it in"), /Participant 9,s5,,9.30,10.00/);
  assert.match(await downloaded(page, "Feedback for Moodle"), /s5_9_assignsubmission_file/);
});

test("a new token is in view, outlives a change of tab, and only live ones are saved", async (context) => {
  const page = await open(context, ADMIN, "students");
  const renew = async (name) => {
    const before = String(await texts(page, "#fresh code"));
    await page.locator("#list tr", { hasText: name }).getByRole("button", { name: "New token" }).click();
    await page.waitForFunction((old) => String([...document.querySelectorAll("#fresh code")].map((code) => code.textContent)) !== old, before);
  };
  for (const name of ["s28", "s29", "s29"]) await renew(name);
  await page.waitForFunction(() => document.querySelector("#fresh code").getBoundingClientRect().top > 0);
  await page.getByRole("link", { name: "Queue" }).click();
  await page.getByRole("link", { name: "People" }).click();
  await sees(page, "New tokens");
  const [live] = await texts(page, "#fresh code");
  await call("DELETE", "tokens/s28");
  assert.equal(await downloaded(page, "Download as CSV"), `\ufeffname,token\ns29,${live}\n`);
});

test("an assistant goes from a failing cell to its source and its hidden cases, and adjusts the mark", async (context) => {
  const { token } = (await call("POST", "tokens?assistants=true", "Dee")).tokens[0];
  const page = await open(context, token, "class/sums");
  await page.getByRole("link", { name: "Open submission 1", exact: true }).click();
  await page.locator("#source pre", { hasText: "print(2)" }).waitFor();
  await sees(page, "8642 1");
  await inspect(page, "teachers-submission");
  await page.getByLabel("Leave out the hidden cases").check();
  await sees(page, "Hidden cases: 1 WA");
  assert.ok(await page.getByRole("link", { name: "People" }).isHidden());
  await page.getByRole("link", { name: "Submissions", exact: true }).click();
  await page.getByLabel("Student", { exact: true }).fill("ruiz jos");
  await page.waitForFunction(() => document.querySelectorAll("#list tbody tr").length === 1);

  await send("past", LONG_NAME, RIGHT).then(drain);
  await page.getByRole("link", { name: "Class" }).click();
  await page.getByRole("link", { name: "past" }).click();
  await press(page, `Adjust the mark of ${LONG_NAME}`);
  await page.getByLabel("style, out of 10").fill("5");
  await page.getByLabel("Points to add").fill("-4");
  await page.getByLabel("Comment").fill(MARKUP);
  await inspect(page, "adjust");
  await press(page, "Save");
  await markRow(page, "80 / 110").waitFor();
  await page.getByRole("link", { name: "Class" }).click();
  await sees(page, "Total, in %");
  await inspect(page, "gradebook");
});

test("a file that is dropped while the server is away is NOT submitted in view, and then is sent", async (context) => {
  const page = await open(context, tokens.s6, "assignments/sums");
  await page.locator(".drop").waitFor();
  await server.stop();
  await drop(page, "again.py", RIGHT);
  await pause(14_000);
  await sees(page, "NOT submitted yet: again.py");
  await inspect(page, "away");
  await server.start();
  await sees(page, "Marks by group");
  assert.equal(await page.locator("#outbox p").count(), 0);
  assert.equal((await call("GET", "assignments/sums/submissions?name=s6")).submissions.length, 2);
});

test("what holds nothing to judge does not count, and the page says what to send", async (context) => {
  const page = await open(context, tokens.s4, "assignments/checked");
  for (const [name, content, cause] of [["essay.pdf", "%PDF", "only essay.pdf"], ["main.c", "", "its source is empty"], ["main.go", "package main\nfunc main() {}", "cannot run go"]]) {
    await drop(page, name, content);
    await sees(page, cause);
    await sees(page, /send a source file or a zip of sources, in .*python/);
    await inspect(page, "nothing-to-judge");
  }
  await page.getByRole("link", { name: "← Checked" }).click();
  await sees(page, "nothing to judge");
  await shows(page, ".mark strong", ["100 / 100"]);
});

test("a student is told how their zip was read, and what to call outputs", async (context) => {
  const page = await open(context, tokens.s7, "assignments/sums");
  await sees(page, "such as open/1.out");
  await page.setInputFiles(".drop input", zipOf({ "main.py": RIGHT, "old.py": "print(input())", "open/1.out": "2" }));
  await sees(page, "graded the program, and not the outputs beside it");
  assert.match(await page.locator("#feedback .notice").textContent(), /main\.py/);
  await page.setInputFiles(".drop input", zipOf({ "1.out": "2", "2.out": "3" }));
  await sees(page, "call it open/3.out");
  await shows(page, ".tiles li", ["AC", "AC", "MISS", "MISS"]);
});

test("on a phone, a student sees what is due, what lateness cost and what is held back", async (context) => {
  const page = await open(context, tokens[LONG_NAME], "assignments/held", PHONE);
  await page.locator("#statement em").waitFor();
  assert.deepEqual([await page.locator("#statement :is(img, a)").count(), (await texts(page, "#statement p"))[0]], [0, `Print their sum. ${MARKUP} x`]);
  await drop(page, "a_rather_long_name_for_the_final_version.py", RIGHT);
  await sees(page, "held back until the deadline");
  await sees(page, "Marks by group");
  assert.doesNotMatch(await page.locator("main").textContent(), /60\/60/);
  const look = async (name) => inspect(page, name).then(async () => assert.deepEqual(await brokenWords(page), [], name));
  await look("phone-held");
  await page.evaluate(() => history.back());
  await sees(page, "open cases");
  await look("phone-assignment");
  await page.getByRole("link", { name: "All assignments" }).click();
  await sees(page, "Mark held back until the deadline");
  await shows(page, ".assignments a[href^='#assignments']", ["Held", "Checked", "Sums", "Past"]);
  await look("phone-course");
  const dropped = () => page.evaluate(() => !document.body.dispatchEvent(new DragEvent("drop", { bubbles: true, cancelable: true })));
  assert.ok(await dropped());

  await page.locator("li", { hasText: "Past" }).getByRole("link", { name: /Submission/ }).click();
  await sees(page, "This came after the deadline, so it loses 20% of its score");
  await sees(page, "How the mark came about");
  assert.deepEqual([await texts(page, ".mark strong"), await dropped()], [["80"], true]);
  assert.match(await page.locator("#feedback").textContent(), /onerror=alert\(1\)> Dee, /);
  await look("phone-late");

  const teacher = await open(context, ADMIN, "submissions", PHONE);
  for (const [tab, text] of [["Submissions", LONG_NAME], ["People", "Ada Lovelace"], ["Class", "Total, in %"], ["past", "80 / 110"]]) {
    await teacher.getByRole("link", { name: tab, exact: true }).click();
    await sees(teacher, text);
    await inspect(teacher, `phone-${tab}`);
    assert.deepEqual(await brokenWords(teacher), [], tab);
  }
});
