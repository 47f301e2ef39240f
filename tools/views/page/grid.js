// A scrolling table of any length. Only the rows near the window exist as elements.

const GRID_ROW_HEIGHT = 22; // as in tables.css
const GRID_SPARE_ROWS = 40;

/** @template Row */
class Grid {
  /** @type {Row[]} */
  rows = [];
  /** The index of the selected row, or -1. */
  cursor = -1;
  /** The first row that was in the window when it was last drawn. */
  #drawnAt = 0;

  /**
   * @param {HTMLElement} scroller
   * @param {object} options
   * @param {"grid" | "treegrid"} options.role
   * @param {string} options.label
   * @param {(row: Row) => HTMLTableRowElement} options.render
   * @param {(row: Row) => void} options.onSelect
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
    scroller.append(this.table, this.below, this.nothing);
    scroller.tabIndex = 0;
    new ResizeObserver(() => this.draw()).observe(scroller);
    scroller.addEventListener("keydown", (event) => this.#onKey(event));
    scroller.addEventListener("scroll", () => {
      if (Math.abs(this.#firstInWindow - this.#drawnAt) > GRID_SPARE_ROWS / 2) this.draw();
    });
  }

  get #firstInWindow() {
    return Math.min(Math.floor(this.scroller.scrollTop / GRID_ROW_HEIGHT), this.rows.length);
  }

  get rowsInWindow() {
    const first = this.#firstInWindow;
    return this.rows.slice(first, first + this.scroller.clientHeight / GRID_ROW_HEIGHT);
  }

  draw() {
    const first = Math.max(0, (this.#drawnAt = this.#firstInWindow) - GRID_SPARE_ROWS);
    const fitting = Math.ceil(this.scroller.clientHeight / GRID_ROW_HEIGHT);
    const shown = this.rows.slice(first, this.#drawnAt + fitting + GRID_SPARE_ROWS);
    const spacer = element("tr");

    spacer.style.height = `${first * GRID_ROW_HEIGHT}px`;
    this.above.replaceChildren(...(first > 0 ? [spacer] : []));
    this.below.style.height = `${(this.rows.length - first - shown.length) * GRID_ROW_HEIGHT}px`;
    this.body.replaceChildren(...shown.map((row, offset) => this.#rowElement(row, first + offset)));
    this.table.setAttribute("aria-rowcount", String(this.rows.length + 1));
    this.nothing.hidden = this.rows.length > 0;
  }

  /** Draws, with the selected row in view. */
  reveal() {
    const top = this.cursor * GRID_ROW_HEIGHT;
    // Only once it is drawn is the table long enough to scroll in.
    if (this.scroller.scrollHeight < top + 2 * GRID_ROW_HEIGHT) this.draw();
    if (this.cursor >= 0) scrollToShow(this.scroller, top, top + 2 * GRID_ROW_HEIGHT);
    this.draw();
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
    const made = this.options.render(row);
    made.id = `${this.scroller.id}-${index}`;
    made.setAttribute("aria-rowindex", String(index + 2));
    made.setAttribute("aria-selected", String(index === this.cursor));
    if (index === this.cursor) this.scroller.setAttribute("aria-activedescendant", made.id);
    made.onclick = () => index === this.cursor || this.select(index);
    return made;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const page = Math.floor(this.scroller.clientHeight / GRID_ROW_HEIGHT) - 1;
    /** @type {Record<string, number>} */
    const steps = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -page,
      PageDown: page,
      Home: -Infinity,
      End: Infinity,
    };
    if (!(event.key in steps)) return;
    event.preventDefault();
    this.select(this.cursor + steps[event.key]);
  }
}
