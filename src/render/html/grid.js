// The grid of runs by cases. Only the visible cells exist, so its size costs nothing.

const ROW_HEIGHT = 28;
/** The names give way down to this width, if that lets every column fit. */
const LEAST_NAME_WIDTH = 110;

class Grid {
  view = EMPTY_VIEW;
  row = 0;
  column = 0;
  scroller = byId("scroller", HTMLElement);
  table = byId("grid", HTMLTableElement);

  /**
   * @param {Results} results
   * @param {boolean} rowsAreRuns A class has more people than fit across the page.
   * @param {() => void} onChoose
   */
  constructor(results, rowsAreRuns, onChoose) {
    this.results = results;
    this.rowsAreRuns = rowsAreRuns;
    this.onChoose = onChoose;
    const [runs, cases] = [results.runs.map(runName), results.cases].map((names) => new Labels(names));
    this.rowLabels = rowsAreRuns ? runs : cases;
    this.columnLabels = rowsAreRuns ? cases : runs;
    this.corner = rowsAreRuns ? (results.isClass ? "Student" : "Strategy") : "Case";
    this.markWidth = rowsAreRuns ? 8 + 10 * results.runs.reduce((most, run) => Math.max(most, run.mark.length), 0) : 0;
    this.wantedNameWidth = Math.max(90, 12 + this.markWidth + this.rowLabels.width);
    this.isUpright = rowsAreRuns && cases.longest > 4;
    this.headingHeight = this.isUpright ? Math.min(10 + cases.width, 150) : ROW_HEIGHT;
    const largest = results.runs.flatMap((run) => run.values).reduce((/** @type {number} */ most, value) => Math.max(most, Math.abs(value ?? 0)), 0);
    const isWhole = results.best.every((best) => best === null || Number.isInteger(best));
    const valueWidth = results.objective ? 8 * Math.max(showValue(-largest).length, isWhole ? 0 : 12) : 0;
    this.leastCellWidth = rowsAreRuns ? (results.objective ? 60 : 46) : 118 + valueWidth;
    this.scroller.addEventListener("scroll", () => this.draw());
    this.table.addEventListener("keydown", (event) => this.press(event));
    this.table.addEventListener("click", (event) => {
      const cell = event.target instanceof Element ? event.target.closest("td") : null;
      if (cell) this.moveTo(Number(cell.dataset.row), Number(cell.dataset.column));
    });
  }

  get rows() {
    return this.rowsAreRuns ? this.view.runs : this.view.cases;
  }

  get columns() {
    return this.rowsAreRuns ? this.view.cases : this.view.runs;
  }

  /** Strategies' columns widen for their names, as far as there is room. */
  get cellWidth() {
    const share = Math.floor((this.scroller.clientWidth - this.wantedNameWidth) / this.results.runs.length);
    return this.rowsAreRuns ? this.leastCellWidth : Math.max(this.leastCellWidth, Math.min(this.columnLabels.width, share));
  }

  get nameWidth() {
    const spare = this.scroller.clientWidth - this.columns.length * this.cellWidth;
    const room = spare >= LEAST_NAME_WIDTH + this.markWidth ? spare : Math.min(260, this.scroller.clientWidth / 2);
    return Math.floor(Math.min(this.wantedNameWidth, room));
  }

  /** @returns {Cell | null} */
  get chosen() {
    return this.rows.length ? this.cellAt(this.row, this.column) : null;
  }

  /**
   * @param {number} row
   * @param {number} column
   * @returns {Cell}
   */
  cellAt(row, column) {
    const [down, across] = [this.rows[row], this.columns[column]];
    return this.rowsAreRuns ? { run: down, case: across } : { run: across, case: down };
  }

  /** @param {View} view */
  show(view) {
    this.view = view;
    this.resize();
    this.moveTo(0, 0);
  }

  resize() {
    const { style } = byId("extent", HTMLElement);
    style.height = `${this.headingHeight + this.rows.length * ROW_HEIGHT}px`;
    style.width = `${this.nameWidth + this.columns.length * this.cellWidth}px`;
    this.draw();
  }

  /** @param {Cell} cell */
  choose(cell) {
    const [run, at] = [this.view.runs.indexOf(cell.run), this.view.cases.indexOf(cell.case)];
    this.moveTo(this.rowsAreRuns ? run : at, this.rowsAreRuns ? at : run);
  }

  /**
   * @param {number} row
   * @param {number} column
   */
  moveTo(row, column) {
    const clamp = (/** @type {number} */ value, /** @type {number} */ least, /** @type {number} */ most) =>
      Math.max(least, Math.min(value, most));
    this.row = clamp(row, 0, this.rows.length - 1);
    this.column = clamp(column, 0, this.columns.length - 1);
    const { top, left, rows, columns } = this.viewport();
    this.scroller.scrollTo(
      clamp(left, this.column - columns + 1, this.column) * this.cellWidth,
      clamp(top, this.row - rows + 1, this.row) * ROW_HEIGHT,
    );
    this.draw();
    this.onChoose();
  }

  /**
   * @param {1 | -1} step
   * @param {boolean} mayStay
   */
  moveToFailure(step, mayStay = false) {
    return this.moveToNext(step, mayStay, isFailure);
  }

  /**
   * Moves to the next or the previous result that is shown and wanted, wrapping around at either end. Returns whether there is one.
   * @param {1 | -1} step
   * @param {boolean} mayStay
   * @param {(verdict: string) => boolean} isWanted
   */
  moveToNext(step, mayStay, isWanted) {
    const [width, count] = [this.columns.length, this.rows.length * this.columns.length];
    for (let distance = mayStay ? 0 : 1; count && distance <= count; distance++) {
      const place = (this.row * width + this.column + step * distance + count) % count;
      const [row, column] = [Math.floor(place / width), place % width];
      const cell = this.cellAt(row, column);
      if (this.view.matches(cell.run, cell.case) && isWanted(this.results.runs[cell.run].verdicts[cell.case])) {
        this.moveTo(row, column);
        return true;
      }
    }
    return false;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { row, column } = this;
    const [page, isFar] = [this.viewport().rows, event.ctrlKey || this.columns.length === 1];
    /** @type {Record<string, [number, number]>} */
    const moves = {
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      PageUp: [row - page, column],
      PageDown: [row + page, column],
      Home: [isFar ? 0 : row, 0],
      End: [isFar ? Infinity : row, Infinity],
    };
    if (event.key in moves && !event.altKey) {
      event.preventDefault();
      this.moveTo(...moves[event.key]);
    }
  }

  /** Returns the first visible row and column, and how many of each fit whole. */
  viewport() {
    const { scrollTop, scrollLeft, clientHeight, clientWidth } = this.scroller;
    return {
      top: Math.max(0, Math.ceil((scrollTop - 0.9) / ROW_HEIGHT)),
      left: Math.max(0, Math.ceil((scrollLeft - 0.9) / this.cellWidth)),
      rows: Math.max(1, Math.floor((clientHeight - this.headingHeight) / ROW_HEIGHT)),
      columns: Math.max(1, Math.floor((clientWidth - this.nameWidth) / this.cellWidth)),
    };
  }

  draw() {
    const viewport = this.viewport();
    const range = (/** @type {number} */ first, /** @type {number} */ count, /** @type {number} */ end) =>
      Array.from({ length: Math.max(0, Math.min(count, end - first)) }, (_, offset) => first + offset);
    const [rows, columns] = [
      range(viewport.top, viewport.rows, this.rows.length),
      range(viewport.left, viewport.columns, this.columns.length),
    ];
    // A column that is only partly in sight shows that there are more.
    const drawn = range(viewport.left, viewport.columns + 1, this.columns.length);
    const rowLabels = this.rowLabels.within(this.nameWidth - 12 - this.markWidth);
    const columnLabels = this.columnLabels.within(this.isUpright ? this.headingHeight - 10 : this.cellWidth + 4);
    const heading = element(
      "tr",
      {
        "aria-rowindex": 1,
        class: this.isUpright ? "upright" : "",
        style: `height: ${this.headingHeight}px; --heading: ${this.headingHeight}px`,
      },
      element("th", { scope: "col", style: `width: ${this.nameWidth}px` }, this.corner),
      ...drawn.map((column) => this.columnHeading(column, columnLabels)),
    );
    const body = rows.map((row) =>
      element("tr", { "aria-rowindex": row + 2 }, this.rowHeading(row, rowLabels), ...drawn.map((at) => this.cell(row, at))),
    );
    this.table.replaceChildren(element("thead", {}, heading), element("tbody", {}, ...body));
    const part = (/** @type {string} */ noun, /** @type {number[]} */ shown, /** @type {number[]} */ all) =>
      shown.length < all.length ? [`${noun} ${shown[0] + 1}–${shown[0] + shown.length} of ${showCount(all.length)}`] : [];
    byId("sight", HTMLElement).textContent = [...part("rows", rows, this.rows), ...part("columns", columns, this.columns)].join(" · ");
    this.table.ariaRowCount = String(this.rows.length + 1);
    this.table.ariaColCount = String(this.columns.length + 1);
    const chosen = this.table.querySelector('[aria-selected="true"]');
    if (chosen) this.table.setAttribute("aria-activedescendant", chosen.id);
    else this.table.removeAttribute("aria-activedescendant");
  }

  /**
   * @param {number} column
   * @param {string[]} labels
   */
  columnHeading(column, labels) {
    const index = this.columns[column];
    const style = `width: ${this.cellWidth}px${this.rowsAreRuns ? "; text-align: center" : ""}`;
    const attributes = { scope: "col", title: this.columnLabels.names[index], "aria-colindex": column + 2, style };
    return element("th", attributes, element("span", {}, labels[index]));
  }

  /**
   * @param {number} row
   * @param {string[]} labels
   */
  rowHeading(row, labels) {
    const index = this.rows[row];
    const mark = this.rowsAreRuns ? [element("b", {}, this.results.runs[index].mark)] : [];
    return element("th", { scope: "row", title: this.rowLabels.names[index] }, ...mark, labels[index]);
  }

  /**
   * @param {number} row
   * @param {number} column
   */
  cell(row, column) {
    const attributes = {
      id: `cell-${row}-${column}`,
      "aria-colindex": column + 2,
      "aria-selected": row === this.row && column === this.column,
      "data-row": row,
      "data-column": column,
    };
    return element("td", attributes, ...this.contents(this.cellAt(row, column)));
  }

  /** @param {Cell} cell */
  contents(cell) {
    if (!this.view.matches(cell.run, cell.case)) return [element("span", { class: "left-out", role: "img", "aria-label": "left out by the filter" }, "·")];
    const run = this.results.runs[cell.run];
    const [cpu, value, score] = [run.cpuMs[cell.case], run.values[cell.case] ?? null, showShare(run.scores[cell.case])];
    const verdict = run.verdicts[cell.case];
    if (value !== null && this.rowsAreRuns) return [element("span", { class: `badge ${verdict} share` }, score)];
    if (value !== null) return [badge(verdict), element("span", {}, `${showValue(value)} · ${score}`)];
    return [badge(verdict), ...(this.rowsAreRuns || cpu === null ? [] : [element("span", {}, showTime(cpu))])];
  }
}
