// Opens a report of each kind at two widths, in both themes and on paper. `cargo test -- --ignored` runs it in a scratch folder.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { PHONE, checkPrint, docket, echoCases, numbers, open, report } from "./reports.js";
import { checkAccessibility, picture, texts, write } from "./support.js";

cpSync(new URL("../../examples", import.meta.url), "examples", { recursive: true });
echoCases("echo", numbers(60));

const graded = (name, folder, ...more) => report(name, 0, "grade", `${folder}/submissions`, "--config", `${folder}/config.toml`, "--no-sandbox", "--feedback", name, ...more);

/** Each makes a report, and names something that its page must say. */
const KINDS = {
  parts: () => [graded("parts", "examples/arguments"), /Most failed/],
  "unit-tests": () => [graded("unit-tests", "examples/unit-tests/unittest"), /Most failed/],
  adjusted() {
    write("adjust.csv", "name,points,comment\ns01,-5,Handed in on paper\n");
    return [graded("adjusted", "examples/class", "--adjust", "adjust.csv"), /Marks/];
  },
  sweep() {
    const command = `sh -c 'read n; echo "Score = $((n % {k} + 1))" >&2; echo "[DATA] n = $n" >&2'`;
    return [report("sweep", 0, "run", "echo", "--objective", "max", "--cmd", command, "--param", "k=2,3,4,5,6"), /Ranking/];
  },
  interactive() {
    write("talk.py", "import sys\nn = open(sys.argv[1]).read().strip()\nprint(n, flush=True)\nif input() != n:\n    sys.exit('expected ' + n)\n");
    return [report("interactive", 1, "run", "echo", "--filter", "?", "--interactor", "talk.py", "--cmd", "sh -c 'read n; echo $((n % 8))'"), /expected 8/];
  },
  partial() {
    write("half.py", "import sys\nprint('points 0.5 half of it', file=sys.stderr)\nsys.exit(7)\n");
    return [report("partial", 1, "run", "echo", "--filter", "[12]", "--checker", "half.py", "--cmd", "cat"), /50% of the credit/];
  },
  shards() {
    for (const shard of [1, 2]) docket(0, "run", "echo", "--cmd", "cat", "--shard", `${shard}/2`, "--json", `${shard}.json`);
    return [report("shards", 0, "report", "1.json", "2.json"), /60 of 60 cases accepted/];
  },
  async interrupted() {
    const command = "sh -c 'read n; [ $n = 3 ] && touch $0 && sleep 5; echo $n' " + `${process.cwd()}/reached`;
    const child = spawn(process.env.DOCKET, ["run", "echo", "-j1", "--cmd", command, "--html", "interrupted.html", "--json", "interrupted.json"]);
    for (let tries = 0; !existsSync("reached"); tries++) await pause(20).then(() => assert.ok(tries < 3000));
    child.kill("SIGINT");
    await once(child, "exit");
    return [JSON.parse(readFileSync("interrupted.json", "utf8")), /Interrupted: 58 of 60 cases not run.*so far/s];
  },
  contest() {
    for (const problem of ["first", "second"]) {
      write(`contest/${problem}/problem.yaml`, `name: ${problem}\n`);
      for (const number of numbers(60)) for (const end of ["in", "ans"]) write(`contest/${problem}/data/secret/${number}.${end}`, `${number}${end === "in" ? " " : ""}\n`);
      write(`contest/${problem}/submissions/accepted/right.c`, '#include <stdio.h>\nint main() { int n; scanf("%d", &n); printf("%d\\n", n); }');
      write(`contest/${problem}/submissions/wrong_answer/none.c`, "int main() {}");
    }
    return [report("contest", 0, "validate", "contest"), /second: 2 solutions.*none.c.*1 WA, 59 SKIP/s];
  },
  validation() {
    for (const number of numbers(60)) for (const end of ["in", "out"]) write(`twins/${number}.${end}`, `${number}\n`), write(`twins/again${number}.${end}`, `${number}\n`);
    write("twins.toml", "[strategies.right]\ncommand = 'cat'\n[strategies.wrong]\ncommand = 'true'\nexpect = 'WA'");
    return [report("validation", 0, "validate", "twins", "--config", "twins.toml"), /10 more findings.*12 of 120 catching cases/s];
  },
};

async function inspect(page, name) {
  for (const { viewport } of [{ viewport: page.viewportSize() }, PHONE]) {
    await page.setViewportSize(viewport);
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await picture(page, `${name}-${viewport.width}`);
    await checkAccessibility(page, name);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), name);
    await page.evaluate(() => Object.assign(document.documentElement.dataset, { theme: "dark" }) && dispatchEvent(new Event("themechange")));
  }
  await checkPrint(page, name);
}

for (const [name, make] of Object.entries(KINDS)) {
  test(`a report of ${name} agrees with its JSON, is accessible, and prints whole`, async (context) => {
    const [{ runs }, said] = await make();
    const page = await open(context, `${name}.html`);
    assert.match(await page.textContent("main"), said);
    const results = runs.flatMap((run) => run.cases);
    for (const verdict of new Set(results.map((result) => result.verdict))) {
      await page.getByLabel("Show", { exact: false }).selectOption(verdict);
      assert.equal(parseInt((await texts(page, "#shown"))[0]), results.filter((result) => result.verdict === verdict).length);
    }
    if (results.length) await page.getByLabel("Show").selectOption("");
    await inspect(page, name);
    const failed = existsSync(name) && readdirSync(name).find((file) => file === `${(runs.find((run) => run.mark) ?? runs.find((run) => run.verdict === "WA"))?.name}.html`);
    if (failed) await inspect(await open(context, `${name}/${failed}`), `${name}-feedback`);
  });
}
