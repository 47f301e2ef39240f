// The calls of the flame graph as a table that unfolds. It opens along the hottest path, and goes to
// the hottest call of whichever function the user selects or finds.

const INDENT_WIDTH = 12;
const LEAST_INDENT_WIDTH = 5;
/** What indentation leaves for a name. */
const LEAST_CALL_WIDTH = 150;
/** The hottest path is followed while a call has this much of its parent's time. */
const HOT_PATH_SHARE = 0.25;

/** @returns {Column<Call>[]} */
function figureColumns() {
  /** @type {Column<Call>} */
  const change = {
    title: "Change",
    width: 80 + MORE_FOR_FIGURES,
    isNumber: true,
    cell: (call) => changeCell(call.total, isRealCall(call)),
  };
  if (isDiff) return [change, ...SIDE_COLUMNS];
  const self = state.isInverted ? [] : [{ ...shareColumn("self"), isSpare: true }];
  return [shareColumn("total"), ...self, ...extentColumns()];
}

/** It depends on nothing but the view, so that an address always gives the same row. */
function selectedCall() {
  const { root, zoom, selected, chosen, chosenPath, matches } = state;

  if (chosenPath.length > 0) return callMeant(root, chosenPath).call;
  if (selected !== chosen && !matches) return zoom;
  return root.follow(zoom.pathToHottest(selected) ?? root.pathToHottest(selected) ?? []);
}

class CallTree {
  /** @type {Set<Call>} */
  unfolded = new Set();
  /** Where it was last opened. @type {Call | null} */
  zoom = null;
  /** What the user has unfolded under this zoom. Each filter makes a new tree, with new calls. */
  kept = { place: "", paths: /** @type {number[][]} */ ([]) };
  /** @type {Grid<Call>} */
  grid = new Grid(byId("tree"), {
    role: "treegrid",
    label: "Call tree",
    columns: [],
    finish: (made, call) => this.finishRow(made, call),
    onSelect: chooseCall,
  });

  constructor() {
    this.grid.options.onDraw = () => this.keepNamesInView();
    this.grid.scroller.addEventListener("keydown", (event) => this.onKey(event));
    this.grid.scroller.addEventListener("scroll", () => this.keepNamesInView());
    watch(
      ["zoom", "table", "selected", "chosen", "chosenPath"],
      () => state.table === "tree" && this.follow(),
    );
    watch(["matches", "isDark"], () => this.grid.draw());
  }

  follow() {
    if (this.zoom !== state.zoom) this.openAt(state.zoom);
    const call = selectedCall();
    for (const outer of call.parent?.path ?? []) this.unfolded.add(outer);
    this.list(call);
  }

  /** @param {Call} zoom */
  openAt(zoom) {
    const title = state.isInverted ? "Function, then its callers" : "Call";
    const place = `${state.isInverted} ${state.zoomPath}`;
    let hot = zoom;

    while (hot.children[0]?.total.value >= HOT_PATH_SHARE * hot.total.value) hot = hot.children[0];
    if (place !== this.kept.place) {
      this.kept = { place, paths: [] };
      this.grid.rewind();
    }
    this.zoom = zoom;
    this.unfolded = new Set([state.root, ...hot.path]);
    for (const path of this.kept.paths)
      this.unfolded.add(state.root.follow(path.filter((func) => !state.stacks.isHidden[func])));
    this.grid.setColumns([...figureColumns(), { title, cell: (row) => this.nameCell(row) }]);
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

  /** Where room is short, the steps get narrower and all rows shift to the left. */
  keepNamesInView() {
    const { rowsInWindow, layout, scroller } = this.grid;
    const levels = rowsInWindow.map((call) => call.depth - 1);
    const deepest = Math.max(0, ...levels);
    const room = layout.nameWidth - LEAST_CALL_WIDTH;
    const span = deepest - Math.min(deepest, ...levels);
    const step = clamp(Math.floor(room / span), LEAST_INDENT_WIDTH, INDENT_WIDTH);
    scroller.style.setProperty("--step", `${step}px`);
    scroller.style.setProperty("--shift", `${Math.max(0, deepest * step - room)}px`);
  }

  /** A chain with no branches unfolds in one step. @param {Call} call */
  toggle(call) {
    if (!this.unfolded.delete(call)) {
      for (let next = call; this.unfolded.add(next) && next.children.length === 1;)
        next = next.children[0];
    }
    this.kept.paths = [...this.unfolded].map((open) => open.functionPath);
    this.list(call);
    chooseCall(call);
  }

  /** @param {Call} call */
  nameCell(call) {
    const mark = call.children.length === 0 ? "" : this.unfolded.has(call) ? "▾" : "▸";
    const twist = element("span", "twist", mark);

    twist.style.setProperty("--level", `${call.depth - 1}`);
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
