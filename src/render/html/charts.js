// Where each strategy is better: its scores against a figure of the cases, and how many cases it solves within a bound.

const CHART_MARGIN = { left: 60, right: 16, top: 10, bottom: 24 };
/** Each of the best runs has a colour and a sign of its own. The others are grey. */
const SERIES_SIGNS = ["●", "▲", "■", "◆", "▼", "✚"];

/** @typedef {{x: number, y: number, cell: Cell}} Point */
/** @typedef {{run: number, points: Point[]}} Series */
/** @typedef {{show: (value: number) => string, mayBeLogarithmic: boolean, isCount?: boolean}} Quantity */

class Axis {
  /**
   * @param {number[]} values
   * @param {Quantity} quantity
   * @param {number} from The pixel of the lowest value.
   * @param {number} to
   */
  constructor(values, quantity, from, to) {
    const least = values.reduce((a, b) => Math.min(a, b), quantity.isCount ? 0 : Infinity);
    const most = values.reduce((a, b) => Math.max(a, b), -Infinity);
    const isLogarithmic = quantity.mayBeLogarithmic && least > 0 && most > 100 * least;
    const scaled = isLogarithmic ? Math.log10 : (/** @type {number} */ value) => value;
    const padding = (scaled(most) - scaled(least)) * 0.04 || Math.abs(most) * 0.05 || 1;
    const [low, high] = [scaled(least) - padding, scaled(most) + padding];
    this.pixel = (/** @type {number} */ value) => from + ((scaled(value) - low) / (high - low)) * (to - from);

    const roughStep = (high - low) / Math.max(2, Math.min(6, Math.abs(to - from) / 70));
    const power = 10 ** Math.floor(Math.log10(roughStep));
    const roundStep = power * ([1, 2, 5].find((factor) => factor * power >= roughStep * 0.8) ?? 10);
    const step = isLogarithmic || quantity.isCount ? Math.max(1, roundStep) : roundStep;
    const first = Math.ceil(low / step);
    const ticks = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
    this.ticks = ticks.map((tick) => (isLogarithmic ? 10 ** tick : Number(tick.toPrecision(12))));
  }
}

class Chart {
  /** @type {(Point & {left: number, top: number})[]} */
  drawn = [];
  legend = element("ul", { class: "legend" });

  /**
   * @param {string} id
   * @param {Results} results
   */
  constructor(id, results) {
    this.canvas = byId(id, HTMLCanvasElement);
    this.results = results;
    this.canvas.after(this.legend);
  }

  /**
   * @param {Series[]} series The best come first.
   * @param {Quantity} across
   * @param {Quantity} up
   * @param {boolean} areLines
   */
  draw(series, across, up, areLines) {
    const { canvas } = this;
    const context = canvas.getContext("2d");
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!context || !width) return;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    context.scale(devicePixelRatio, devicePixelRatio);
    this.showLegend(series);
    this.drawn = [];
    const points = series.flatMap((one) => one.points);
    if (!points.length) return;
    const x = new Axis(points.map((point) => point.x), across, CHART_MARGIN.left, width - CHART_MARGIN.right);
    const y = new Axis(points.map((point) => point.y), up, height - CHART_MARGIN.bottom, CHART_MARGIN.top);

    [context.font, context.textBaseline] = ["12px system-ui, sans-serif", "middle"];
    const [rule, muted] = ["--rule", "--muted"].map((name) => themeColour(canvas, name));
    for (const tick of y.ticks) {
      context.fillStyle = rule;
      context.fillRect(CHART_MARGIN.left, Math.round(y.pixel(tick)), width - CHART_MARGIN.left - CHART_MARGIN.right, 1);
      [context.fillStyle, context.textAlign] = [muted, "right"];
      context.fillText(up.show(tick), CHART_MARGIN.left - 6, y.pixel(tick));
    }
    [context.fillStyle, context.textAlign] = [muted, "center"];
    for (const tick of x.ticks) context.fillText(across.show(tick), x.pixel(tick), height - 9);

    context.font = `${points.length > 2000 ? 6 : 11}px system-ui, sans-serif`;
    for (const [place, one] of [...series.entries()].reverse()) {
      const sign = SERIES_SIGNS[place];
      context.fillStyle = context.strokeStyle = sign ? themeColour(canvas, `--series-${place}`) : muted;
      [context.globalAlpha, context.lineWidth] = sign ? [0.85, 2] : [0.35, 1];
      const placed = one.points.map((point) => ({ ...point, left: x.pixel(point.x), top: y.pixel(point.y) }));
      // Most points of a large run fall on one that is drawn already.
      const spots = new Map(placed.map((point) => [Math.round(point.left / 2) * 1024 + Math.round(point.top / 2), point]));
      if (areLines) {
        context.beginPath();
        spots.forEach(({ left, top }) => context.lineTo(left, top));
        context.stroke();
      }
      const marked = areLines && placed.length > 40 ? placed.slice(-1) : [...spots.values()];
      for (const { left, top } of marked) context.fillText(sign ?? "•", left, top);
      this.drawn = this.drawn.concat(marked);
    }
  }

  /** @param {Series[]} series */
  showLegend(series) {
    const named = series.slice(0, SERIES_SIGNS.length).map(({ run }, place) => {
      const sign = element("span", { style: `color: var(--series-${place})` }, SERIES_SIGNS[place]);
      return element("li", {}, sign, ` ${runName(this.results.runs[run])}`);
    });
    const others = series.length - named.length;
    this.legend.replaceChildren(...named, ...(others ? [element("li", { class: "muted" }, `• ${others} more`)] : []));
  }

  /** @param {MouseEvent} event */
  nearest({ offsetX, offsetY }) {
    const distance = (/** @type {{left: number, top: number}} */ { left, top }) => Math.hypot(left - offsetX, top - offsetY);
    return this.drawn.filter((point) => distance(point) < 24).sort((a, b) => distance(a) - distance(b))[0]?.cell;
  }
}

/** @type {Record<string, Quantity>} */
const QUANTITIES = {
  score: { show: (share) => `${Number((share * 100).toPrecision(6))}%`, mayBeLogarithmic: false },
  time: { show: (ms) => showTime(ms), mayBeLogarithmic: true },
  figure: { show: (figure) => figure.toLocaleString("en", { notation: Math.abs(figure) < 1e6 ? "standard" : "compact", maximumSignificantDigits: 6 }), mayBeLogarithmic: true },
  count: { show: (count) => count.toLocaleString("en"), mayBeLogarithmic: false, isCount: true },
};

class Charts {
  dataName = byId("data-name", HTMLSelectElement);
  cactusAxis = byId("cactus-axis", HTMLSelectElement);
  view = EMPTY_VIEW;

  /**
   * @param {Results} results
   * @param {(cell: Cell) => void} onChoose
   */
  constructor(results, onChoose) {
    this.results = results;
    this.scatter = new Chart("scatter", results);
    this.cactus = new Chart("cactus-plot", results);
    const isTimed = results.runs.some((run) => run.cpuMs.some((cpu) => cpu !== null));
    const hasTimeouts = "TLE" in results.meanings;
    const option = (/** @type {string | number} */ value, /** @type {string} */ text) => element("option", { value }, text);
    this.dataName.append(...results.dataNames.map((name, index) => option(index, name)));
    if (results.objective) this.cactusAxis.append(option("score", "distance from the best"));
    if (isTimed) this.cactusAxis.append(option("time", "CPU time"));
    byId("measure", HTMLElement).textContent = results.objective ? "Relative score" : "CPU time";
    const hasScatter = results.dataNames.length > 0;
    const hasCactus = !results.isClass && (results.runs.length > 1 || hasTimeouts) && this.cactusAxis.length > 0;
    byId("by-data", HTMLElement).hidden = !hasScatter;
    byId("cactus", HTMLElement).hidden = !hasCactus;
    byId("charts", HTMLElement).hidden = !hasScatter && !hasCactus;
    for (const select of [this.dataName, this.cactusAxis]) select.addEventListener("change", () => this.draw());
    this.scatter.canvas.addEventListener("click", (event) => {
      const cell = this.scatter.nearest(event);
      if (cell) onChoose(cell);
    });
  }

  draw() {
    const { runs } = this.results;
    const ranked = this.view.runs.toSorted(byKey(runs.map((run) => run.score ?? NaN), -1));
    if (this.scatter.canvas.clientWidth) this.drawScatter(ranked);
    if (!byId("cactus", HTMLElement).hidden) this.drawCactus(ranked);
  }

  /** @param {number[]} ranked */
  drawScatter(ranked) {
    const { runs, objective, dataNames } = this.results;
    const column = Number(this.dataName.value);
    // A figure such as an input's size is the same for a run that failed before it printed any.
    const ofCases = this.view.cases.map((at) => runs.find((run) => run.data[column][at] !== null)?.data[column][at] ?? null);
    const series = ranked.map((run) => {
      const { data, scores, cpuMs, verdicts } = runs[run];
      const points = this.view.cases.flatMap((at, place) => {
        const [x, y] = [data[column][at] ?? ofCases[place], objective ? scores[at] : cpuMs[at]];
        return x === null || y === null || !isConclusive(verdicts[at]) || !this.view.matches(run, at) ? [] : [{ x, y, cell: { run, case: at } }];
      });
      return { run, points };
    });
    const count = series.reduce((sum, { points }) => sum + points.length, 0);
    this.scatter.canvas.ariaLabel = `${objective ? "Relative scores" : "CPU times"} of ${count} results against ${dataNames[column]}`;
    const leftOut = this.view.count - count;
    byId("scatter-remark", HTMLElement).textContent = leftOut ? `Not plotted: ${showCount(leftOut, "result")} without both figures.` : "";
    this.scatter.draw(series, QUANTITIES.figure, objective ? QUANTITIES.score : QUANTITIES.time, false);
  }

  /** @param {number[]} ranked */
  drawCactus(ranked) {
    const isByTime = this.cactusAxis.value === "time";
    const series = ranked.map((run) => {
      const { scores, cpuMs, verdicts } = this.results.runs[run];
      const solved = this.view.cases.filter((at) => verdicts[at] === "AC" && this.view.matches(run, at) && (!isByTime || cpuMs[at] !== null));
      const costs = solved.map((at) => ({ at, cost: isByTime ? (cpuMs[at] ?? 0) : 1 - scores[at] })).sort((a, b) => a.cost - b.cost);
      return { run, points: costs.map(({ at, cost }, index) => ({ x: index + 1, y: cost, cell: { run, case: at } })) };
    });
    const solved = series.slice(0, SERIES_SIGNS.length).map(({ run, points }) => `${runName(this.results.runs[run])} solved ${points.length}`);
    this.cactus.canvas.ariaLabel = `Cactus plot. ${solved.join("; ")}`;
    const isEmpty = series.every(({ points }) => !points.length);
    this.cactus.canvas.hidden = this.cactus.legend.hidden = isEmpty;
    const isFiltered = this.view.cases.length < this.results.cases.length;
    const remark = isFiltered ? `Only the ${showCount(this.view.cases.length, "case")} that the filters let through count.` : "";
    byId("cactus-remark", HTMLElement).textContent = isEmpty ? "None of the results shown is accepted." : remark;
    this.cactus.draw(series, QUANTITIES.count, isByTime ? QUANTITIES.time : QUANTITIES.score, true);
  }
}
