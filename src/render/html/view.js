// Which results the filters let through, and in what order.

/** @typedef {{run: string, case: string, show: string, order: string}} Choices */
/**
 * A view has the indexes of the runs and of the cases in which anything matches, in the order in which they are shown.
 * @typedef {object} View
 * @property {number[]} runs
 * @property {number[]} cases
 * @property {(run: number, at: number) => boolean} matches
 * @property {number} count The number of results that match.
 */

/** @type {View} */
const EMPTY_VIEW = { runs: [], cases: [], matches: () => false, count: 0 };

/**
 * @param {Results} results
 * @param {Choices} choices
 * @returns {View}
 */
function viewOf(results, choices) {
  const runNames = results.runs.map(runName);
  const change = results.changes.find(({ title }) => title === choices.show);
  const changed = change && new Set(change.cases);
  const runs = searchNames(results.runs.map((run) => run.name), choices.run);
  const cases = searchNames(results.cases, choices.case).filter((at) => changed?.has(at) ?? true);
  const matches = (/** @type {number} */ run, /** @type {number} */ at) => {
    const verdict = results.runs[run].verdicts[at];
    return !choices.show || Boolean(change) || (choices.show === "failures" ? isFailure(verdict) : verdict === choices.show);
  };

  // Only what is shown decides the order. A key stays NaN where nothing gives it a value.
  const [ofRuns, ofCases] = [runNames, results.cases].map((names) => ({
    isShown: new Uint8Array(names.length),
    merit: new Float64Array(names.length).fill(NaN),
    slowest: new Float64Array(names.length).fill(NaN),
  }));
  let count = 0;
  for (const index of runs) {
    const run = results.runs[index];
    ofRuns.merit[index] = run.score ?? NaN;
    for (const at of cases) {
      if (!matches(index, at)) continue;
      count++;
      ofRuns.isShown[index] = ofCases.isShown[at] = 1;
      if (isConclusive(run.verdicts[at])) ofCases.merit[at] = (ofCases.merit[at] || 0) + run.scores[at] - 1;
      const cpu = run.cpuMs[at];
      if (cpu === null) continue;
      ofRuns.slowest[index] = Math.max(ofRuns.slowest[index] || 0, cpu);
      ofCases.slowest[at] = Math.max(ofCases.slowest[at] || 0, cpu);
    }
  }

  const collator = new Intl.Collator(undefined, { numeric: true });
  const arranged = (/** @type {number[]} */ indexes, /** @type {string[]} */ names, /** @type {typeof ofRuns} */ of) => {
    /** @type {Record<string, (a: number, b: number) => number>} */
    const orders = {
      given: (a, b) => a - b,
      name: (a, b) => collator.compare(names[a], names[b]),
      worst: byKey(of.merit, 1),
      best: byKey(of.merit, -1),
      slowest: byKey(of.slowest, -1),
    };
    return indexes.filter((index) => of.isShown[index]).sort(orders[choices.order]);
  };
  // The old side of a comparison stays to the left of the new.
  const shownRuns = results.runs[0].side ? runs.filter((run) => ofRuns.isShown[run]) : arranged(runs, runNames, ofRuns);
  return { runs: shownRuns, cases: arranged(cases, results.cases, ofCases), matches, count };
}

/**
 * Puts what has no key last in either direction, so that an unknown mark never stands among the zeros.
 * @param {ArrayLike<number>} keys
 * @param {1 | -1} direction
 */
function byKey(keys, direction) {
  return (/** @type {number} */ a, /** @type {number} */ b) =>
    Number(Number.isNaN(keys[a])) - Number(Number.isNaN(keys[b])) || direction * (keys[a] - keys[b]) || 0;
}

/**
 * Counts what a view shows, as in "218 of 8,000 results, in 156 cases".
 * @param {Results} results
 * @param {View} view
 * @param {Choices} choices
 */
function describeCount(results, view, choices) {
  const all = results.runs.length * results.cases.length;
  if (view.count === all) return showCount(all);
  const isByCase = results.runs.length === 1 || results.changes.some(({ title }) => title === choices.show);
  if (isByCase) return `${showCount(view.cases.length)} of ${showCount(results.cases.length, "case")}`;
  const within = results.isClass ? `from ${showCount(view.runs.length, "student")}` : `in ${showCount(view.cases.length, "case")}`;
  return `${showCount(view.count)} of ${showCount(all)}, ${within}`;
}

/**
 * Says what the order goes by, and what an empty cell means.
 * @param {Results} results
 * @param {View} view
 * @param {Choices} choices
 */
function describeView(results, view, choices) {
  const runs = results.isClass ? "students by their whole mark" : "strategies by their whole score";
  const isSeveral = view.runs.length > 1 && !results.runs[0].side;
  const byMerit = `Cases go by the credit lost in the results shown${isSeveral ? `, and ${runs}` : ""}. What is not known yet comes last.`;
  /** @type {Record<string, string>} */
  const orders = { worst: byMerit, best: byMerit, slowest: view.runs.length > 1 ? "Each row goes by the slowest of its results that are shown." : "" };
  const dots = view.count < view.runs.length * view.cases.length ? "A dot stands for a result that the filter leaves out." : "";
  return [orders[choices.order], dots].filter(Boolean).join(" ");
}
