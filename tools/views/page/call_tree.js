// The calls of the flame graph as a table that unfolds. It opens along the hottest path.

const INDENT_WIDTH = 12;
const LEAST_NAME_WIDTH = 220;
/** The hottest path is followed while a call has this much of its parent's time. */
const HOT_PATH_SHARE = 0.25;

/** @returns {Column<Measured>[]} */
function treeColumns() {
  if (!isDiff)
    return [
      shareColumn("total"),
      ...(state.isInverted ? [] : [shareColumn("self")]),
      ...extentColumns(),
    ];
  /** @type {Column<Measured>} */
  const change = {
    title: "Change",
    width: 72,
    isNumber: true,
    value: ({ total }) => total.change,
    cell: ({ total }) => changeCell(total.change, Math.abs(total.change) >= 1),
  };
  return [change, ...beforeAndAfterColumns()];
}

class CallTree {
  /** @type {Set<Call>} */
  unfolded = new Set();
  columns = treeColumns();
  /** Where it was last opened. @type {Call | null} */
  zoom = null;
  /** @type {Grid<Call>} */
  grid = new Grid(byId("tree"), {
    role: "treegrid",
    label: "Call tree",
    render: (call) => this.render(call),
    onSelect: (call) => update({ selected: call.func }),
  });

  constructor() {
    this.grid.scroller.addEventListener("keydown", (event) => this.onKey(event));
    this.grid.scroller.addEventListener("scroll", () => this.keepNamesInView());
    watch(["zoom", "table"], () => state.table === "tree" && this.openAtZoom());
    watch(["matches", "isDark"], () => this.grid.draw());
  }

  openAtZoom() {
    const { grid } = this;
    if (this.zoom === state.zoom) return grid.reveal();
    this.zoom = state.zoom;

    let call = state.zoom;
    while (call.children[0]?.total.ns >= HOT_PATH_SHARE * call.total.ns) call = call.children[0];
    this.unfolded = new Set([state.root, ...call.path]);
    this.columns = treeColumns();
    const first = headingCell({ title: state.isInverted ? "Function, then its callers" : "Call" });
    grid.headings.replaceChildren(...this.columns.map((column) => headingCell(column)), first);
    grid.scroller.scrollTop = 0;
    this.list(state.zoom);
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
    this.keepNamesInView();
  }

  /** Deep in the tree, all rows shift to the left. */
  keepNamesInView() {
    const { rowsInWindow, headings, scroller } = this.grid;
    const deepest = Math.max(0, ...rowsInWindow.map((call) => call.depth));
    const room = Math.max(0, (headings.lastElementChild?.clientWidth ?? 0) - LEAST_NAME_WIDTH);
    scroller.style.setProperty("--shift", `${Math.max(0, deepest * INDENT_WIDTH - room)}px`);
  }

  /** A chain with no branches unfolds in one step. @param {Call} call */
  toggle(call) {
    if (!this.unfolded.delete(call)) {
      for (let next = call; this.unfolded.add(next) && next.children.length === 1;)
        next = next.children[0];
    }
    update({ selected: call.func });
    this.list(call);
  }

  /** @param {Call} call */
  render(call) {
    const isUnfolded = this.unfolded.has(call);
    const hasChildren = call.children.length > 0;
    const twist = element("span", "twist", !hasChildren ? "" : isUnfolded ? "▾" : "▸");
    const name = element(
      "td",
      "",
      twist,
      ...functionLabel(call.func),
      faint(call.isInlined ? " inlined" : ""),
    );
    const row = element("tr", "", ...this.columns.map((column) => column.cell(call)), name);

    twist.style.setProperty("--indent", `${(call.depth - 1) * INDENT_WIDTH}px`);
    twist.onclick = (event) => {
      event.stopPropagation();
      this.toggle(call);
    };
    row.ondblclick = () => this.toggle(call);
    row.ariaLevel = String(call.depth);
    if (hasChildren) row.ariaExpanded = String(isUnfolded);
    return row;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { grid } = this;
    const call = grid.rows[grid.cursor];
    if (!call || !["ArrowLeft", "ArrowRight", "Enter"].includes(event.key)) return;
    event.preventDefault();

    const isOpen = this.unfolded.has(call) && call.children.length > 0;
    if (event.key === "Enter") {
      if (call.total.ns > 0) update({ zoom: call });
    } else if (isOpen === (event.key === "ArrowLeft")) {
      this.toggle(call);
    } else {
      grid.select(isOpen ? grid.cursor + 1 : grid.rows.indexOf(call.parent ?? call));
    }
  }
}
