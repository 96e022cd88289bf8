// Drives the pages that the binary in $DOCKET writes. `cargo test -- --ignored` runs it in a scratch folder.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { chosen, docket, open, printed } from "./reports.js";
import { MARKUP, texts, write } from "./support.js";

for (const number of [1, 2, 3]) {
  write(`cases/${number}.in`, `${number}\n`);
  write(`cases/${number}.out`, `same\n${number}\nlast\n`);
}
write("class/ann.py", "print('same', input(), 'last', sep='\\n')");
write("class/bo/2.out", "same\n2\nlast\n");
write(`class/${MARKUP}.py`, `print('same\\n</script>${MARKUP}\\nlast')`);
docket(0, "grade", "class", "--no-sandbox", "--html", "class.html", "--json", "class.json", "--feedback", "pages");

test("a failure is shown side by side, as text", async (context) => {
  const page = await open(context, "class.html");
  assert.equal(await chosen(page), `WA 1 ${MARKUP}`);
  assert.deepEqual(await texts(page, ".pane .differs"), ["1", `</script>${MARKUP}`]);
  assert.deepEqual(await texts(page, ".pane mark"), ["1", "</script><img"]);
  assert.equal(await page.locator("img").count(), 0);

  const feedback = await open(context, "pages/_img src=x onerror=alert(1)_.html", { javaScriptEnabled: false });
  assert.deepEqual(await texts(feedback, "h1"), [MARKUP]);
  assert.deepEqual((await texts(feedback, ".pane .differs")).slice(0, 2), ["1", `</script>${MARKUP}`]);
});

test("the grid is worked by the keyboard alone", async (context) => {
  const page = await open(context, "class.html");
  for (let presses = 0; (await page.evaluate(() => document.activeElement.id)) !== "grid"; presses++) {
    assert.ok(presses < 10);
    await page.keyboard.press("Tab");
  }
  for (const [key, cell] of [["ArrowDown", "AC 1 ann"], ["End", "AC 3 ann"], ["n", "MISS 1 bo"], ["n", "MISS 3 bo"], ["p", "MISS 1 bo"]]) {
    await page.keyboard.press(key);
    assert.equal(await chosen(page), cell);
  }
  await page.keyboard.press("/");
  await page.keyboard.type("AN");
  assert.deepEqual(await texts(page, "#grid tbody tr"), ["100annACACAC"]);
  await page.keyboard.type("!");
  assert.deepEqual(await texts(page, "#detail"), ["Nothing matches."]);
});

test("rows and columns are sorted and filtered", async (context) => {
  const page = await open(context, "class.html");
  await page.selectOption("#order", "best");
  assert.deepEqual(await texts(page, "#grid tbody th b"), ["100", "33.33", "0"]);
  assert.deepEqual(await texts(page, "#grid thead th"), ["Student", "2", "1", "3"]);
  await page.selectOption("#verdict-filter", "MISS");
  assert.deepEqual(await texts(page, "#grid tr"), ["Student13", "33.33boMISSMISS"]);
});

test("text is easy to read in both themes, and the plot follows them", async (context) => {
  const page = await open(context, "class.html");
  const look = async () => {
    await page.evaluate(() => new Promise(requestAnimationFrame));
    return page.evaluate(() => {
      const light = (colour) => {
        const [r, g, b] = colour.match(/\d+/g).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
      };
      const ground = (node) => {
        const colour = getComputedStyle(node).backgroundColor;
        return colour.startsWith("rgba") ? ground(node.parentElement) : colour;
      };
      const contrasts = [...document.querySelectorAll(".badge, .muted, mark, th, li, .pane p")].map((node) => {
        const pair = [getComputedStyle(node).color, ground(node)].map(light);
        return Math.max(...pair) / Math.min(...pair);
      });
      const plot = document.querySelector("#plot").toDataURL();
      return { contrast: Math.min(...contrasts), isDark: light(ground(document.body)) < 0.2, plot };
    });
  };
  const light = await look();
  await page.click("#theme");
  const dark = await look();
  assert.deepEqual([dark.isDark, light.isDark], [true, false]);
  assert.ok(dark.contrast >= 4.5 && light.contrast >= 4.5, `${dark.contrast} ${light.contrast}`);
  assert.notEqual(dark.plot, light.plot);
});

test("values are shown, and plotted against the data of the cases", async (context) => {
  const sizes = `sh -c 'read n; echo "Score = $((n * {k}))" >&2; echo "[DATA] <b> = $n" >&2; echo "[DATA] flat = 1" >&2'`;
  docket(0, "run", "cases", "--objective", "max", "--cmd", sizes, "--param", "k=500,2000", "--html", "values.html");
  const page = await open(context, "values.html");
  assert.deepEqual(await texts(page, "#grid tbody tr:last-child td"), ["AC1,500 · 25%", "AC6,000 · 100%"]);
  assert.deepEqual(await texts(page, "#data-name option"), ["<b>", "flat"]);
  assert.match(await page.getAttribute("#cactus-plot", "aria-label"), /k=2000 .* solved 3; k=500 .* solved 3/);
  const { width } = await page.locator("#scatter").boundingBox();
  await page.click("#scatter", { position: { x: width - 35, y: 18 } });
  assert.match(await chosen(page), /^AC 3 k=2000/);
  await page.selectOption("#data-name", "flat");
  assert.equal(await page.getAttribute("#scatter", "aria-label"), "Relative scores of 6 results against flat");
});

for (const [runs, cases] of [[1, 100_000], [200, 500]]) {
  test(`of ${runs} by ${cases} results only those in sight are drawn, and the last can be reached`, async (context) => {
    const model = JSON.parse(readFileSync("class.json", "utf8")).runs.find((run) => run.name === "ann");
    const results = Array.from({ length: cases }, (_, index) => ({ ...model.cases[0], name: `t${index}` }));
    const all = Array.from({ length: runs }, (_, index) => ({ ...model, name: `s${index}`, cases: results }));
    write("large.json", JSON.stringify({ format: 1, complete: true, runs: all }));
    docket(0, "report", "large.json", "--html", "large.html");
    const page = await open(context, "large.html");
    await page.locator("#grid").press("Control+End");
    assert.equal(await chosen(page), `AC t${cases - 1} s${runs - 1}`);
    assert.equal(await page.locator('#grid [aria-selected="true"]').count(), 1);
    assert.ok((await page.locator("#explorer *").count()) < 2000);
    await page.getByLabel("Case", { exact: true }).fill("T4?9");
    assert.equal(await page.textContent("#shown"), runs > 1 ? "2,000 of 100,000, in 10 cases" : "10 of 100,000 cases");
    await page.getByLabel("Case", { exact: true }).fill("");
    if (runs > 1) assert.match(await printed(page, "large"), /eachrowcountsitsverdicts.*s199.*500AC/);
  });
}
