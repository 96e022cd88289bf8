// The results, and small helpers. data.rs writes these types.

/**
 * @typedef {object} Run
 * @property {string} name
 * @property {"old" | "new" | null} side
 * @property {number | null} score It is null while the run has no mark.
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
 * @property {number} dataLeftOut
 * @property {{title: string, cases: number[]}[]} changes The most serious changes of a comparison come first.
 * @property {Run[]} runs
 */
/** @typedef {{run: number, case: number}} Cell */

/** @param {Run} run */
function runName(run) {
  return run.side && !run.name.endsWith(`(${run.side})`) ? `${run.side}: ${run.name}` : run.name;
}

/**
 * @param {number} number
 * @param {string} [noun]
 */
function showCount(number, noun) {
  return number.toLocaleString("en") + (noun ? ` ${noun}${number === 1 ? "" : "s"}` : "");
}

/** @param {string} verdict */
function isFailure(verdict) {
  return verdict !== "AC" && verdict !== "SKIP";
}

/** @param {string} verdict */
function isConclusive(verdict) {
  return verdict !== "JE" && verdict !== "SKIP";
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
