// Compares what the pages count, sort, leave out and print with the JSON reports. `cargo test -- --ignored` runs it in a scratch folder.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { PHONE, checkPrint, chosen, docket, echoCases, numbers, open, report, squeezed } from "./reports.js";
import { picture, texts, write } from "./support.js";

const isFailure = ({ verdict }) => !["AC", "SKIP"].includes(verdict);
const titles = (page, selector) => page.locator(selector).evaluateAll((nodes) => nodes.map((node) => node.title));
const script = (path, text) => write(path, `#!/bin/sh\n${text}\n`) ?? execFileSync("chmod", ["+x", path]);

/** Checks that all of an element can be seen without scrolling anything sideways. */
async function checkInSight(locator) {
  const isCut = (node) => {
    const { left, right } = node.getBoundingClientRect();
    for (let outer = node.parentElement; outer; outer = outer.parentElement) {
      const box = outer.getBoundingClientRect();
      if (getComputedStyle(outer).overflowX !== "visible" && (left < box.left || right > box.right)) return true;
    }
    return left < 0 || right > innerWidth;
  };
  assert.ok(await locator.count());
  for (const one of await locator.all()) assert.equal(await one.evaluate(isCut), false);
}

echoCases("many", numbers(150));
const sweep = report("sweep", 1, "run", "many", "--cmd", "sh -c 'read n; echo $((n + ({k} == 4 && n % 3 == 0)))'", "--param", "k=1,2,3,4");

test("a filter counts, sorts and opens only what it lets through, after Back too", async (context) => {
  const page = await open(context, "sweep.html");
  const failures = sweep.runs[3].cases.filter(isFailure).sort((a, b) => b.cpu_ms - a.cpu_ms);
  await page.getByLabel("Show").selectOption("failures");
  await page.getByLabel("Sort").selectOption("slowest");
  const check = async () => {
    const rows = await titles(page, "#grid tbody th");
    assert.deepEqual(rows.map((name) => failures.find((one) => one.name === name).cpu_ms), failures.slice(0, rows.length).map((one) => one.cpu_ms));
    assert.equal(await page.textContent("#shown"), "50 of 600, in 50 cases");
    assert.equal(await chosen(page), `WA ${rows[0]} ${sweep.runs[3].name}`);
  };
  await check();
  await page.goto("about:blank");
  await page.evaluate(() => history.back());
  await page.locator("#grid td").first().waitFor();
  assert.deepEqual([await page.getByLabel("Show").inputValue(), await page.getByLabel("Sort").inputValue()], ["failures", "slowest"]);
  await check();

  await page.getByLabel("Show").selectOption("AC");
  await page.getByLabel("Case", { exact: true }).fill("[2-3]");
  assert.deepEqual([await page.textContent("#shown"), await page.locator("#grid .badge").count()], ["7 of 600, in 2 cases", 7]);
  assert.match(await checkPrint(page, "filtered"), /Onlycasesthatmatch“\[2-3\]”.Showing:AC.Sortedslowestfirst/);
});

test("the one failing strategy of four is in sight", async (context) => {
  const page = await open(context, "sweep.html");
  assert.deepEqual(await titles(page, "#grid thead th[title]"), sweep.runs.map((run) => run.name));
  await checkInSight(page.locator("#grid .WA"));
});

test("no pass covers a failure in the plot", async (context) => {
  // Every result has the same time, so each failure lies on the passes of the other strategies.
  const runs = sweep.runs.map((run) => ({ ...run, cases: run.cases.map((one) => ({ ...one, cpu_ms: 5 })) }));
  write("level.json", JSON.stringify({ ...sweep, runs }));
  docket(1, "report", "level.json", "--html", "level.html");
  const page = await open(context, "level.html");
  await page.getByRole("link", { name: runs[0].name }).first().click();
  assert.equal(await chosen(page), `AC 1 ${runs[0].name}`);
  const crosses = await page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    const canvas = document.querySelector("#plot");
    const { data: pixels } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const row = (y) => pixels.subarray(4 * canvas.width * y);
    const paint = (data) => Array.from({ length: canvas.width }, (_, x) => (data[4 * x + 3] < 200 ? " " : data[4 * x] > data[4 * x + 2] ? "r" : data[4 * x] < 60 ? "b" : " ")).join("");
    const rows = Array.from({ length: canvas.height }, (_, y) => paint(row(y)));
    const thickest = Math.max(...rows.map((line) => line.split("b").length));
    const middle = rows.filter((line) => line.split("b").length > thickest / 2);
    return middle[Math.floor(middle.length / 2)].match(/r+/g)?.length;
  });
  assert.ok(crosses >= runs[3].cases.filter(isFailure).length, String(crosses));
});

test("long names stay apart, and a search takes globs and ignores accents", async (context) => {
  const family = (name) => numbers(3).map((number) => name.replace("#", number));
  const names = [...family("a_very_long_name_of_a_generator_#_with_the_usual_options_at_its_end"), "café_crème", "Łódź"];
  echoCases("named", names);
  echoCases("families", [...names, ...family("another_family_of_rather_long_names_#_that_ends_in_some_other_way")]);
  for (const folder of ["named", "families"]) {
    const all = report(folder, 0, "run", folder, "--cmd", "cat").runs[0].cases.map(({ name }) => name);
    const page = await open(context, `${folder}.html`, PHONE);
    assert.equal(new Set(await texts(page, "#grid tbody th")).size, all.length);
    assert.ok(await page.locator("#grid tbody th").evaluateAll((cells) => cells.every((cell) => cell.scrollWidth <= cell.clientWidth)));
    await picture(page, folder);
    for (const [text, found] of [["CAFE", [3]], ["lodz", [4]], ["a_*r_[!2]_*end", [0, 2]], ["{caf?,x}_*", [3]], ["[", []]]) {
      await page.getByLabel("Case", { exact: true }).fill(text);
      assert.deepEqual(await titles(page, "#grid tbody th"), found.map((at) => names[at]), text);
    }
  }
});

test("a comparison labels its sides, opens on a regression, and finds every one", async (context) => {
  script("old.sh", "read n; echo $((n + (n == 1)))");
  script("new.sh", "read n; echo $((n + (n % 2 == 0)))");
  const { comparison } = report("compared", 1, "compare", "./old.sh", "./new.sh", "--cases", "many", "--duration", "1s");
  const page = await open(context, "compared.html");
  assert.deepEqual(await texts(page, "#grid thead th"), ["Case", "old: ./old.sh", "new: ./new.sh"]);
  assert.equal(await chosen(page), "WA 2 new: ./new.sh");
  assert.match(await page.textContent("h1"), /75 newly failing, 1 fixed; speed: \w+ on the cases that both pass/);
  assert.match(await page.textContent("#changed"), /These are the first 50/);
  await page.getByRole("link", { name: "Show all 75 in the grid" }).click();
  assert.equal(await page.textContent("#shown"), "75 of 150 cases");
  await page.keyboard.press("Control+End");
  assert.equal(await chosen(page), `WA ${comparison.newly_failing.at(-1)} new: ./new.sh`);
  await page.locator("#changed").getByRole("link", { name: "1", exact: true }).click();
  assert.equal(await chosen(page), "AC 1 new: ./new.sh");
  await checkPrint(page, "compared");
});

const LONG_LINE = numbers(60).join(" ");
echoCases("five", numbers(5));
write("five/5.out", `${LONG_LINE}\n`);
script("check.sh", 'grep -q poison "$2" && { echo "cannot read this output" >&2; exit 3; }; cmp -s "$2" "$3"');
write("class/crash.py", `${numbers(9).map((depth) => `def f${depth}():\n    return f${depth + 1}()\n`).join("")}def f10():\n    raise ValueError("the last line")\nf1()\n`);
write("class/errors.c", numbers(14).map((number) => `int f${number}(void) { return missing_${number}; }\n`).join(""));
write("class/José/5.out", `${LONG_LINE.replace("41", "14")}\n`);
for (const number of numbers(3)) write(`class/three/${number}.out`, `${number}\n`);
for (const student of numbers(47)) write(`class/s${student}/1.out`, `${student % 2}\n`);
write("class/unlucky/1.out", "poison\n");
const graded = report("class", 2, "grade", "class", "--cases", "five", "--checker", "./check.sh", "--no-sandbox", "--feedback", "pages");

test("a student who could not be graded is named with the cause, and is not among the zeros", async (context) => {
  const page = await open(context, "class.html");
  assert.match(await page.textContent("h1"), /Could not grade: 1 of 52 students/);
  const cause = graded.runs.find((run) => run.name === "unlucky").cases[0].message;
  assert.deepEqual([await texts(page, "#unjudged a"), await texts(page, "#unjudged pre")], [["unlucky"], [cause]]);
  assert.match(await page.textContent("main"), /not counting 1 without a mark.*Not counting 1 student whose work/s);
  for (const order of ["worst", "best"]) {
    await page.getByLabel("Sort").selectOption(order);
    await page.locator("#grid").press("Control+End");
    assert.equal((await texts(page, "#grid tbody th")).at(-1), "?unlucky");
  }
  await page.getByLabel("Student").fill("jose");
  assert.deepEqual(await titles(page, "#grid tbody th"), ["José"]);
  await page.getByRole("link", { name: "unlucky" }).click();
  assert.equal(await chosen(page), "JE 1 unlucky");
});

test("a class prints whole and light, from the dark theme too", async (context) => {
  const page = await open(context, "class.html");
  await page.click("#theme");
  const paper = await checkPrint(page, "class");
  const row = ({ name, cases }) => squeezed(name + cases.map(({ verdict }) => verdict).join(""));
  const withoutMarks = paper.replace(/(?<=[A-Za-zé]|s\d\d?)(\d0|0|\?)(?=AC|WA|RE|CE|MISS|JE)/g, "");
  assert.deepEqual(graded.runs.filter((run) => !paper.includes(row(run)) && !withoutMarks.includes(row(run))).map(({ name }) => name), []);
  const greys = execFileSync("pdftoppm", ["-gray", "-r", "10", "-singlefile", "print.pdf"]).subarray(20);
  assert.ok(greys.reduce((sum, grey) => sum + grey) / greys.length > 200);
  assert.equal(await page.textContent("#theme"), "Light theme");
});

test("a feedback page prints the whole of a crash and of a compiler's errors", async (context) => {
  for (const [name, first, last] of [["crash", "Traceback", "ValueError: the last line"], ["errors", "missing_1", "missing_14"]]) {
    const { message } = graded.runs.find((run) => run.name === name).cases[0];
    const paper = await checkPrint(await open(context, `pages/${name}.html`), name);
    assert.ok(message.includes(first) && message.includes(last) && paper.includes(squeezed(message)), name);
  }
});

test("feedback counts the missing outputs, shows a difference on a phone, and says where it stops", async (context) => {
  assert.match(await (await open(context, "pages/three.html")).textContent(".mark"), /60 \/ 100\s+MISS 2 of 5 outputs missing/);
  const { runs } = report("plain", 0, "grade", "class/José", "--cases", "five", "--no-sandbox", "--feedback", "plain");
  const phone = await open(context, `plain/${runs[0].name}.html`, PHONE);
  assert.deepEqual(await texts(phone, ".pane mark"), ["41", "14"]);
  await checkInSight(phone.locator(".pane mark"));
  await picture(phone, "phone-difference");

  for (const number of numbers(150)) write(`wrong/ann/${number}.out`, "0\n");
  report("wrong", 0, "grade", "wrong", "--cases", "many", "--no-sandbox", "--feedback", "plain");
  const page = await open(context, "plain/ann.html");
  assert.match(await page.textContent("#unexplained"), /The first 50 of 150 failures/);
  assert.deepEqual([await page.locator(".panes").count(), await page.locator("tbody .WA").count()], [50, 150]);
});

test("thirty wrong strategies all reach the paper", async (context) => {
  const wrong = numbers(30).map((number) => `[strategies.wrong_greedy_number_${number}]\ncommand = 'echo ${number}'\nexpect = 'WA'`);
  echoCases("few", numbers(3));
  write("wide.toml", ["[strategies.right]\ncommand = 'cat'", ...wrong].join("\n"));
  const { runs } = report("wide", 0, "validate", "few", "--config", "wide.toml");
  const page = await open(context, "wide.html");
  await checkInSight(page.locator("#catches table"));
  await picture(page, "wide");
  const totals = runs.filter(({ name }) => name !== "right").map(({ cases }) => cases.filter(isFailure).length).join("");
  assert.equal([...(await checkPrint(page, "wide")).matchAll(/Inall(\d+)/g)].map((row) => row[1]).join(""), totals);
});

test("a strategy that was stopped at its failure is not ranked by the cases before it", async (context) => {
  const command = "sh -c 'read n; echo $((n + (n == {k})))'";
  const { ranking } = report("stopped", 1, "run", "many", "--filter", "?", "--fail-fast", "--cmd", command, "--param", "k=0,3,7");
  assert.deepEqual([ranking ?? [], await (await open(context, "stopped.html")).locator("#ranking").count()], [[], 0]);
});

test("against a saved report, each side is scored on the cases at hand", async (context) => {
  echoCases("changing", numbers(12));
  const command = "sh -c 'read n; echo $((n + (n == 2 || n == 12)))'";
  report("saved", 1, "run", "changing", "--cmd", command);
  script("same.sh", command);
  const { runs } = report("part", 0, "compare", "saved.json", "./same.sh", "--cases", "changing", "--filter", "1*");
  assert.deepEqual(runs.map(({ score }) => score), [75, 75]);

  for (const end of ["in", "out"]) rmSync(`changing/3.${end}`);
  write("changing/4.out", "0\n");
  report("edited", 1, "compare", "saved.json", "./same.sh", "--cases", "changing");
  const page = await open(context, "edited.html");
  assert.match(await page.textContent("#changed"), /no old result: 1\s+4\s+edited → WA/);
  assert.doesNotMatch(await page.textContent("main"), /so far/);
});

test("a class with many long case names prints every result", async (context) => {
  const names = numbers(30).map((number) => `a_case_with_a_long_name_${number}`);
  echoCases("lengthy", names);
  for (const name of names) write(`pair/ann/${name}.out`, "7\n"), write(`pair/bo/${name}.out`, "8\n");
  const { runs } = report("lengthy", 0, "grade", "pair", "--cases", "lengthy", "--no-sandbox");
  const page = await open(context, "lengthy.html");
  await page.getByLabel("Show").selectOption("WA");
  const grid = (await checkPrint(page, "lengthy")).match(/Showing:WA.*?wronganswer/)[0];
  assert.equal(grid.match(/WA/g).length, 2 + runs.flatMap(({ cases }) => cases).filter(({ verdict }) => verdict === "WA").length);
});

test("a mark above the maximum is not counted as a full one", async (context) => {
  write("bonus.csv", "name,points\nthree,45\n");
  report("bonus", 0, "grade", "class", "--cases", "five", "--no-sandbox", "--adjust", "bonus.csv");
  assert.equal((await texts(await open(context, "bonus.html"), ".spread li")).at(-1), "1100+");
});
