// The results, which of them are shown, and small helpers. data.rs writes these types.

/**
 * @typedef {object} Run
 * @property {string} name
 * @property {number} score
 * @property {string} mark
 * @property {string | null} explanation
 * @property {string[]} groups
 * @property {number} limitMs
 * @property {string[]} verdicts
 * @property {number[]} scores
 * @property {(number | null)[]} values
 * @property {(number | null)[][]} data
 * @property {(number | null)[]} cpuMs
 * @property {(number | null)[]} memoryKib
 * @property {number[]} details
 */
/**
 * @typedef {object} Results
 * @property {boolean} isClass
 * @property {Record<string, string>} meanings
 * @property {string[]} cases
 * @property {string | null} objective
 * @property {(number | null)[]} best
 * @property {string[]} dataNames
 * @property {Run[]} runs
 */
/** @typedef {{runs: number[], cases: number[]}} View It holds indexes, in the order in which they are shown. */
/** @typedef {{run: number, case: number}} Cell */
/** @typedef {{run: string, case: string, verdict: string, order: string}} Choices */

/**
 * @param {Results} results
 * @param {Choices} choices
 * @returns {View}
 */
function viewOf(results, choices) {
  const runNames = results.runs.map((run) => run.name);
  const matching = (/** @type {string[]} */ names, /** @type {string} */ text) => {
    const wanted = text.trim().normalize().toLowerCase();
    return [...names.keys()].filter((index) => names[index].toLowerCase().includes(wanted));
  };
  const [runs, cases] = [matching(runNames, choices.run), matching(results.cases, choices.case)];

  const [ofRuns, ofCases] = [runNames, results.cases].map((names) => ({
    isWanted: new Uint8Array(names.length),
    earned: new Float64Array(names.length),
    slowest: new Float64Array(names.length),
  }));
  for (const index of runs) {
    const run = results.runs[index];
    ofRuns.earned[index] = run.score;
    for (const at of cases) {
      const verdict = run.verdicts[at];
      if (!choices.verdict || verdict === choices.verdict || (choices.verdict === "failures" && isFailure(verdict))) {
        ofRuns.isWanted[index] = ofCases.isWanted[at] = 1;
      }
      ofCases.earned[at] += run.scores[at];
      ofRuns.slowest[index] = Math.max(ofRuns.slowest[index], run.cpuMs[at] ?? 0);
      ofCases.slowest[at] = Math.max(ofCases.slowest[at], run.cpuMs[at] ?? 0);
    }
  }

  const collator = new Intl.Collator(undefined, { numeric: true });
  const arranged = (/** @type {number[]} */ indexes, /** @type {string[]} */ names, /** @type {typeof ofRuns} */ of) => {
    /** @type {Record<string, (a: number, b: number) => number>} */
    const orders = {
      given: (a, b) => a - b,
      name: (a, b) => collator.compare(names[a], names[b]),
      worst: (a, b) => of.earned[a] - of.earned[b],
      best: (a, b) => of.earned[b] - of.earned[a],
      slowest: (a, b) => of.slowest[b] - of.slowest[a],
    };
    return indexes.filter((index) => of.isWanted[index]).sort(orders[choices.order]);
  };
  return { runs: arranged(runs, runNames, ofRuns), cases: arranged(cases, results.cases, ofCases) };
}

/** @param {string} verdict */
function isFailure(verdict) {
  return verdict !== "AC" && verdict !== "SKIP";
}

/** @param {number} ms */
function showTime(ms) {
  const [value, unit] = ms < 0.9995 ? [ms * 1000, "µs"] : ms < 999.5 ? [ms, "ms"] : [ms / 1000, "s"];
  return `${Number(value.toPrecision(3))} ${unit}`;
}

/** @param {number} value */
function showValue(value) {
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e18)) return value.toExponential(4);
  return value.toLocaleString("en", size >= 1e8 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 9 });
}

/**
 * Rounds down, so that only a full score shows as one. The allowance is for the scores' single precision.
 * @param {number} score
 */
function showShare(score) {
  return `${score < 1 ? Math.min(9999, Math.floor(score * 1e4 + 1e-3)) / 100 : 100}%`;
}

/**
 * Creates an element. Strings become text, never markup.
 * @param {string} tag
 * @param {Record<string, string | number | boolean>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @param {string} verdict */
function badge(verdict) {
  return element("span", { class: `badge ${verdict}` }, verdict);
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * Only an element can resolve a colour that depends on the theme.
 * @param {HTMLElement} canvas
 * @param {string} variable
 */
function themeColour(canvas, variable) {
  canvas.style.color = `var(${variable})`;
  return getComputedStyle(canvas).color;
}
