// Each result's CPU time as a share of its limit, on a logarithmic scale.

const MARGIN = { left: 64, right: 12, top: 8, bottom: 22 };
/** A run is stopped at one and a half times its limit. */
const TOP_SHARE = 2.5;

class Plot {
  canvas = byId("plot", HTMLCanvasElement);
  view = EMPTY_VIEW;

  /**
   * @param {Results} results
   * @param {(cell: Cell) => void} onChoose
   */
  constructor(results, onChoose) {
    this.results = results;
    let [least, most] = [Infinity, 0];
    for (const run of results.runs) {
      for (const cpu of run.cpuMs) {
        if (cpu) [least, most] = [Math.min(least, cpu / run.limitMs), Math.max(most, cpu / run.limitMs)];
      }
    }
    this.lowestPower = Math.max(-8, Math.min(-1, Math.floor(Math.log10(least))));
    byId("times", HTMLElement).hidden = most === 0;
    this.canvas.ariaLabel = `CPU times. The slowest result took ${Number((most * 100).toPrecision(2))}% of its limit.`;
    this.canvas.addEventListener("click", (event) => {
      const nearest = this.nearest(event.offsetX, event.offsetY);
      if (nearest) onChoose(nearest);
    });
  }

  /** Returns the functions that map to canvas coordinates, at its present size. */
  scales() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const step = (width - MARGIN.left - MARGIN.right) / this.view.cases.length;
    const perPower = (height - MARGIN.top - MARGIN.bottom) / (Math.log10(TOP_SHARE) - this.lowestPower);
    return {
      x: (/** @type {number} */ place) => MARGIN.left + (place + 0.5) * step,
      y: (/** @type {number} */ share) =>
        height - MARGIN.bottom - perPower * Math.max(0, Math.log10(Math.min(share, TOP_SHARE)) - this.lowestPower),
    };
  }

  /**
   * @param {number[]} runs
   * @param {(x: number, y: number, run: number, at: number) => void} visit
   */
  eachPoint(runs, visit) {
    const { x, y } = this.scales();
    for (const index of runs) {
      const run = this.results.runs[index];
      this.view.cases.forEach((at, place) => {
        const cpu = run.cpuMs[at];
        if (cpu !== null && this.view.matches(index, at)) visit(x(place), y(cpu / run.limitMs), index, at);
      });
    }
  }

  /**
   * @param {number} clickX
   * @param {number} clickY
   * @returns {Cell | null}
   */
  nearest(clickX, clickY) {
    let [nearest, least] = [/** @type {Cell | null} */ (null), 24];
    this.eachPoint(this.view.runs, (x, y, run, at) => {
      const distance = Math.hypot(x - clickX, y - clickY);
      if (distance < least) [nearest, least] = [{ run, case: at }, distance];
    });
    return nearest;
  }

  /** @param {Cell | null} chosen */
  draw(chosen) {
    const { canvas } = this;
    const context = canvas.getContext("2d");
    if (!context || !canvas.clientWidth) return;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    context.scale(devicePixelRatio, devicePixelRatio);
    this.drawAxes(context);
    const isOfSeveral = chosen !== null && this.view.runs.length > 1;
    let untimed = this.view.count;
    this.eachPoint(this.view.runs, () => untimed--);
    const remarks = [isOfSeveral && `larger: ${runName(this.results.runs[chosen.run])}`, untimed && `not plotted: ${showCount(untimed, "result")} without a time`];
    byId("plotted", HTMLElement).textContent = remarks.filter(Boolean).map((remark) => ` · ${remark}`).join("");
    if (!chosen) return;
    const size = this.view.cases.length > 2000 ? 1.5 : 3.5;
    const others = this.view.runs.filter((run) => run !== chosen.run);
    // Failures go last, so that no pass covers one.
    for (const failures of [false, true]) {
      context.globalAlpha = failures ? 1 : 0.45;
      this.drawMarks(context, others, size * 0.65, "--muted", failures);
      context.globalAlpha = 1;
      this.drawMarks(context, [chosen.run], size, "--accent", failures);
    }
    context.strokeStyle = themeColour(this.canvas, "--ink");
    this.eachPoint([chosen.run], (x, y, _, at) => {
      if (at === chosen.case) context.strokeRect(x - 7, y - 7, 14, 14);
    });
  }

  /** @param {CanvasRenderingContext2D} context */
  drawAxes(context) {
    const { y } = this.scales();
    const [right, { limitMs }] = [this.canvas.clientWidth - MARGIN.right, this.results.runs[0]];
    const hasOneLimit = this.results.runs.every((run) => run.limitMs === limitMs);
    [context.font, context.textAlign, context.textBaseline] = ["12px system-ui, sans-serif", "right", "middle"];
    for (let power = this.lowestPower; power <= 0; power++) {
      const [share, level] = [10 ** power, Math.round(y(10 ** power))];
      context.fillStyle = themeColour(this.canvas, power ? "--rule" : "--bad");
      context.fillRect(MARGIN.left, level, right - MARGIN.left, 1);
      context.fillStyle = themeColour(this.canvas, power ? "--muted" : "--bad");
      const label = hasOneLimit ? showTime(share * limitMs) : `${Number((share * 100).toPrecision(1))}%`;
      context.fillText(label, MARGIN.left - 8, level);
    }
    context.fillText("limit", right, y(1) + 10);
    context.fillStyle = themeColour(this.canvas, "--muted");
    context.fillText("cases, in the grid's order →", right, this.canvas.clientHeight - 8);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number[]} runs
   * @param {number} size
   * @param {string} passColour
   * @param {boolean} failures Whether to draw the failures or the passes.
   */
  drawMarks(context, runs, size, passColour, failures) {
    if (failures) size = Math.max(size, 2.5);
    [context.fillStyle, context.strokeStyle, context.lineWidth] = [themeColour(this.canvas, passColour), themeColour(this.canvas, "--bad"), size / 2];
    // Most points of a large run fall on one that is drawn already.
    const drawn = new Set();
    this.eachPoint(runs, (x, y, run, at) => {
      const failed = isFailure(this.results.runs[run].verdicts[at]);
      const spot = Math.round(x / 2) * 1024 + Math.round(y / 2);
      if (failed !== failures || drawn.size === drawn.add(spot).size) return;
      context.beginPath();
      if (failed) {
        for (const slope of [size, -size]) {
          context.moveTo(x - size, y - slope);
          context.lineTo(x + size, y + slope);
        }
        context.stroke();
      } else {
        context.arc(x, y, size, 0, 2 * Math.PI);
        context.fill();
      }
    });
  }
}
