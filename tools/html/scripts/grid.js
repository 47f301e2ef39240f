// A scrolling table of any length. Only the rows near the window exist as elements.

const GRID_ROW_HEIGHT = 22; // as in tables.css
const GRID_SPARE_ROWS = 12;
const LEAST_NAME_WIDTH = 200;

/** @template Row */
class Grid {
  /** @type {Row[]} */
  rows = [];
  /** The index of the selected row, or -1. */
  cursor = -1;
  /** @type {Column<Row>[]} */
  #columns = [];
  /** The scroller's size and place are kept here: to ask for them would lay the page out. */
  #window = { top: 0, width: 0, height: 0 };
  /** The first row that was in the window when it was last drawn. */
  #drawnAt = 0;
  #wantsCursor = false;

  /**
   * @param {HTMLElement} scroller
   * @param {GridOptions<Row>} options
   */
  constructor(scroller, options) {
    this.scroller = scroller;
    this.options = options;
    this.headings = element("tr");
    this.body = element("tbody");
    this.table = element("table", "", element("thead", "", this.headings), this.body);
    this.table.setAttribute("role", options.role);
    this.table.setAttribute("aria-label", options.label);
    this.nothing = element("div", "nothing", "Nothing matches.");
    this.above = element("tbody");
    this.below = element("div");
    this.body.before(this.above);
    this.setColumns(options.columns);
    scroller.append(this.table, this.below, this.nothing);
    scroller.tabIndex = 0;
    new ResizeObserver(() => this.measure()).observe(scroller);
    scroller.addEventListener("keydown", (event) => this.#onKey(event));
    scroller.addEventListener("scroll", () => {
      this.#window.top = scroller.scrollTop;
      if (Math.abs(this.#firstInWindow - this.#drawnAt) > GRID_SPARE_ROWS / 2) this.draw();
    });
    watch(["table"], () => this.measure());
  }

  /** @param {Column<Row>[]} columns */
  setColumns(columns) {
    this.#columns = columns;
    this.headings.replaceChildren(
      ...columns.map((column) => headingCell(column, this.options.heading?.(column))),
    );
  }

  measure() {
    const { scrollTop: top, clientWidth: width, clientHeight: height } = this.scroller;
    this.#window = { top, width, height };
    if (this.#wantsCursor) this.reveal();
    else this.draw();
  }

  get #firstInWindow() {
    return Math.min(Math.floor(this.#window.top / GRID_ROW_HEIGHT), this.rows.length);
  }

  get rowsInWindow() {
    const first = this.#firstInWindow;
    return this.rows.slice(first, first + this.#window.height / GRID_ROW_HEIGHT);
  }

  /** Spare columns give way to the names, the last one first. A table that is still too wide scrolls. */
  get layout() {
    let taken = this.#columns.reduce((sum, { width }) => sum + (width ?? 0), 0);
    const isLeftOut = this.#columns.map(() => false);
    for (const [index, { width = 0, isSpare }] of [...this.#columns.entries()].reverse()) {
      isLeftOut[index] = isSpare === true && taken + LEAST_NAME_WIDTH > this.#window.width;
      if (isLeftOut[index]) taken -= width;
    }
    return { isLeftOut, taken, nameWidth: Math.max(LEAST_NAME_WIDTH, this.#window.width - taken) };
  }

  draw() {
    if (this.scroller.hidden) return;
    const first = Math.max(0, (this.#drawnAt = this.#firstInWindow) - GRID_SPARE_ROWS);
    const fitting = Math.ceil(this.#window.height / GRID_ROW_HEIGHT);
    const shown = this.rows.slice(first, this.#drawnAt + fitting + GRID_SPARE_ROWS);
    const made = shown.map((row, offset) => this.#rowElement(row, first + offset));
    const { isLeftOut, taken } = this.layout;
    const spacer = element("tr");

    for (const { cells } of [this.headings, ...made])
      isLeftOut.forEach((isOut, index) => (cells[index].hidden = isOut));
    this.table.style.minWidth = `${taken + LEAST_NAME_WIDTH}px`;
    spacer.style.height = `${first * GRID_ROW_HEIGHT}px`;
    this.above.replaceChildren(...(first > 0 ? [spacer] : []));
    this.below.style.height = `${(this.rows.length - first - shown.length) * GRID_ROW_HEIGHT}px`;
    this.body.replaceChildren(...made);
    this.table.setAttribute("aria-rowcount", String(this.rows.length + 1));
    this.nothing.hidden = this.rows.length > 0;
    this.options.onDraw?.();
  }

  rewind() {
    if (this.#window.top > 0) this.scroller.scrollTop = this.#window.top = 0;
  }

  /** Draws, with the selected row in view. While the table is hidden, that waits. */
  reveal() {
    const { top, height } = this.#window;
    const rowTop = this.cursor * GRID_ROW_HEIGHT;
    const wanted = Math.min(rowTop, Math.max(top, rowTop + 2 * GRID_ROW_HEIGHT - height));

    this.#wantsCursor = height === 0;
    if (this.#wantsCursor || this.cursor < 0 || wanted === top) return this.draw();
    // Only once it is drawn is the table long enough to scroll in.
    this.#window.top = wanted;
    this.draw();
    this.scroller.scrollTop = wanted;
  }

  /** @param {number} index */
  select(index) {
    if (this.rows.length === 0) return;
    this.cursor = clamp(index, 0, this.rows.length - 1);
    this.options.onSelect(this.rows[this.cursor]);
    this.reveal();
  }

  /**
   * @param {Row} row
   * @param {number} index
   */
  #rowElement(row, index) {
    const made = element("tr", "", ...this.#columns.map((column) => column.cell(row)));
    made.id = `${this.scroller.id}-${index}`;
    made.setAttribute("aria-rowindex", String(index + 2));
    made.setAttribute("aria-selected", String(index === this.cursor));
    if (index === this.cursor) this.scroller.setAttribute("aria-activedescendant", made.id);
    made.onclick = () => (index === this.cursor ? this.options.onSelect(row) : this.select(index));
    this.options.finish?.(made, row);
    return made;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const page = Math.floor(this.#window.height / GRID_ROW_HEIGHT) - 1;
    /** @type {Record<string, number>} */
    const steps = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -page,
      PageDown: page,
      Home: -Infinity,
      End: Infinity,
    };
    if (!(event.key in steps) || event.altKey) return;
    event.preventDefault();
    this.select(this.cursor + steps[event.key]);
  }
}
