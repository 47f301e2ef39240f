// The calls of the flame graph as a table that unfolds. It opens along the hottest path, and goes to
// the hottest call of whichever function the user selects or finds.

const INDENT_WIDTH = 12;
/** The hottest path is followed while a call has this much of its parent's time. */
const HOT_PATH_SHARE = 0.25;

/** @returns {Column<Call>[]} */
function figureColumns() {
  /** @type {Column<Call>} */
  const change = {
    title: "Change",
    width: 80,
    isNumber: true,
    cell: (call) => changeCell(call.total, isRealCall(call)),
  };
  if (isDiff) return [change, ...SIDE_COLUMNS];
  const self = state.isInverted ? [] : [shareColumn("self")];
  return [shareColumn("total"), ...self, ...extentColumns()];
}

class CallTree {
  /** @type {Set<Call>} */
  unfolded = new Set();
  /** Where it was last opened. @type {Call | null} */
  zoom = null;
  /** @type {Grid<Call>} */
  grid = new Grid(byId("tree"), {
    role: "treegrid",
    label: "Call tree",
    columns: [],
    finish: (made, call) => this.finishRow(made, call),
    onSelect: (call) => update({ chosen: call.func }),
  });

  constructor() {
    this.grid.options.onDraw = () => this.keepNamesInView();
    this.grid.scroller.addEventListener("keydown", (event) => this.onKey(event));
    this.grid.scroller.addEventListener("scroll", () => this.keepNamesInView());
    watch(["zoom", "table", "selected", "chosen"], () => state.table === "tree" && this.follow());
    watch(["matches", "isDark"], () => this.grid.draw());
  }

  follow() {
    const { grid } = this;
    const { root, zoom, selected } = state;
    let call = grid.rows[grid.cursor] ?? zoom;

    if (this.zoom !== zoom) this.openAt((call = this.zoom = zoom));
    if (!state.chosen && !state.matches) {
      call = zoom;
    } else if (call.func !== selected) {
      const path = zoom.pathToHottest(selected) ?? root.pathToHottest(selected) ?? [];
      call = root.follow(path);
    }
    for (const outer of call.parent?.path ?? []) this.unfolded.add(outer);
    this.list(call);
  }

  /** @param {Call} call */
  openAt(call) {
    const title = state.isInverted ? "Function, then its callers" : "Call";

    while (call.children[0]?.total.value >= HOT_PATH_SHARE * call.total.value)
      call = call.children[0];
    this.unfolded = new Set([state.root, ...call.path]);
    this.grid.setColumns([...figureColumns(), { title, cell: (row) => this.nameCell(row) }]);
    this.grid.rewind();
  }

  /** @param {Call} selected */
  list(selected) {
    const pending = [state.root];
    const rows = [];
    for (let call; (call = pending.pop());) {
      if (call.parent) rows.push(call);
      if (!this.unfolded.has(call)) continue;
      for (let i = call.children.length - 1; i >= 0; i--) pending.push(call.children[i]);
    }
    this.grid.rows = rows;
    this.grid.cursor = rows.indexOf(selected);
    this.grid.reveal();
  }

  /** Deep in the tree, all rows shift to the left. */
  keepNamesInView() {
    const { rowsInWindow, layout, scroller } = this.grid;
    const deepest = Math.max(0, ...rowsInWindow.map((call) => call.depth));
    const room = layout.nameWidth - LEAST_NAME_WIDTH + 4 * INDENT_WIDTH;
    scroller.style.setProperty("--shift", `${Math.max(0, deepest * INDENT_WIDTH - room)}px`);
  }

  /** A chain with no branches unfolds in one step. @param {Call} call */
  toggle(call) {
    if (!this.unfolded.delete(call)) {
      for (let next = call; this.unfolded.add(next) && next.children.length === 1;)
        next = next.children[0];
    }
    this.list(call);
    update({ chosen: call.func });
  }

  /** @param {Call} call */
  nameCell(call) {
    const mark = call.children.length === 0 ? "" : this.unfolded.has(call) ? "▾" : "▸";
    const twist = element("span", "twist", mark);

    twist.style.setProperty("--indent", `${(call.depth - 1) * INDENT_WIDTH}px`);
    twist.onclick = (event) => {
      event.stopPropagation();
      this.toggle(call);
    };
    const remark = faint(call.isInlined ? " inlined" : "");
    const className = call.func === state.selected ? "chosen" : "";
    return element("td", className, twist, ...functionLabel(call.func), remark);
  }

  /**
   * @param {HTMLTableRowElement} row
   * @param {Call} call
   */
  finishRow(row, call) {
    row.ondblclick = () => this.toggle(call);
    row.ariaLevel = String(call.depth);
    if (call.children.length > 0) row.ariaExpanded = String(this.unfolded.has(call));
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { grid } = this;
    const call = grid.rows[grid.cursor];
    if (!call || event.altKey || !["ArrowLeft", "ArrowRight", "Enter"].includes(event.key)) return;
    event.preventDefault();

    const isOpen = this.unfolded.has(call) && call.children.length > 0;
    if (event.key === "Enter") {
      if (call.total.value > 0) zoomTo(call);
    } else if (isOpen === (event.key === "ArrowLeft")) {
      this.toggle(call);
    } else {
      grid.select(isOpen ? grid.cursor + 1 : grid.rows.indexOf(call.parent ?? call));
    }
  }
}
