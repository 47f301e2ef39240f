// A row for each program, process, thread and label, busiest first. Picking rows and dragging over
// time filter every view.

/** From this many threads, a first row sums them. */
const MANY_LANES = 5;
/** Rows start unfolded while there are no more than this. */
const FEW_ROWS = 8;
const FIRST_ROWS = 30;

/** @type {(group: Group) => Group} A program with one process is shown as that process. */
const shownAs = (group) =>
  group.kind === "program" && group.children.length === 1 ? group.children[0] : group;

/** @type {(group: Group) => Group[]} A process's only thread needs no row. */
const rowsUnder = ({ kind, children }) =>
  kind === "process" && children.length < 2 ? [] : children;

class Timeline {
  /** With one process, its threads. */
  tops = data.processes.length === 1 ? programs[0].children[0].children : programs.map(shownAs);
  /** @type {Set<Group>} */
  unfolded = new Set();
  /** @type {Map<Group, GroupRow>} */
  rows = new Map();
  /** The rows that are on the page. @type {GroupRow[]} */
  listed = [];
  /** By group. @type {Amount[]} */
  amounts = [];
  paging = new Paging(() => this.list());
  trackOf = trackMaker();

  constructor() {
    let count = labelKeys.length + this.tops.length;
    for (const group of [...labelKeys, ...this.tops]) {
      const more = rowsUnder(group).length;
      if (count + more > FEW_ROWS && !(this.tops.length === 1 && group === this.tops[0])) continue;
      this.unfolded.add(group);
      count += more;
    }
    if (lanes.length >= MANY_LANES && this.tops.length > 1 && data.extent) {
      const label = element("span", "who faint", `all threads${hasWaiting ? ", running" : ""}`);
      byId("ruler").after(element("div", "lane", label, this.trackOf({ lanes, label: -1 })));
    }
    watch(["picked"], () => this.unfoldToPicked());
    watch(["tally"], () => (this.amounts = groupAmounts(state.tally, state.picked)));
    // Rows keep their places while they are dragged over.
    watch(["tally", "isDragging"], () => (state.isDragging ? this.refresh() : this.list()));
  }

  unfoldToPicked() {
    for (const { parent } of coveringGroups(state.picked))
      for (const outer of parent?.lineage ?? []) this.unfolded.add(outer);
  }

  /** @param {Group} group */
  toggle(group) {
    if (!this.unfolded.delete(group)) this.unfolded.add(group);
    keepingFocus(() => this.list());
  }

  /**
   * @param {string} name
   * @param {Group[]} siblings
   * @param {number} depth
   * @returns {HTMLElement[]}
   */
  elementsOf(name, siblings, depth) {
    const busiestFirst = [...siblings].sort((a, b) => {
      const [first, second] = [this.amounts[a.id], this.amounts[b.id]];
      return second.running - first.running || second.value - first.value;
    });
    const { shown, rest } = this.paging.split(name, busiestFirst, FIRST_ROWS);
    const picked = new Set(coveringGroups(state.picked).flatMap((group) => group.lineage));
    const extra = rest.filter((group) => picked.has(group)).slice(0, FIRST_ROWS);
    const left = rest.filter((group) => !extra.includes(group));
    const elements = [...shown, ...extra].flatMap((group) => {
      const row = this.rows.get(group) ?? new GroupRow(group, depth, this);
      const inner = this.unfolded.has(group) ? rowsUnder(group) : [];
      this.rows.set(group, row);
      this.listed.push(row);
      return [
        row.element,
        ...(inner.length ? this.elementsOf(`${group.id}`, inner, depth + 1) : []),
      ];
    });
    if (left.length === 0) return elements;

    const sum = left.reduce((all, { id }) => all.add(this.amounts[id]), new Amount());
    const words = `${DIGITS.format(left.length)} more, with ${inMetricUnits(sum.running)}…`;
    const more = this.paging.moreButton(name, shown.length, `only ${left[0].id}`, words);
    return [...elements, element("div", "more", more)];
  }

  list() {
    const place = byId("rows");
    this.listed = [];
    const elements = [
      ...this.elementsOf("keys", labelKeys, 0),
      ...this.elementsOf("tops", this.tops, 0),
    ];
    if (!areSame(elements, [...place.children])) place.replaceChildren(...elements);
    this.refresh();
  }

  refresh() {
    const picked = new Set(state.picked);
    for (const row of this.listed) row.refresh(this.amounts[row.group.id], picked);
  }
}

/** Brings the first picked row into view, unless one of them is there. */
function scrollToPicked() {
  const scroller = byId("lanes");
  const { top, bottom } = scroller.getBoundingClientRect();
  const clear = top + byId("ruler").offsetHeight;
  const boxes = [...scroller.querySelectorAll(".lane:has(:checked)")].map((row) =>
    row.getBoundingClientRect(),
  );

  if (boxes.length === 0 || boxes.some((box) => box.top >= clear && box.bottom <= bottom)) return;
  scroller.scrollTop += boxes[0].top - (clear + bottom - boxes[0].height) / 2;
}

/** @type {Partial<View>} */
const NO_FILTERS = { from: "", to: "", picked: [], activity: "all" };

/** What "Show all" or Esc has just cleared. @type {Partial<View> | null} */
let clearedFilters = null;

function clearFilters() {
  const { from, to, picked, activity } = state;
  clearedFilters = { from, to, picked, activity };
  update(NO_FILTERS);
}

function startFilterBar() {
  const hint = data.extent
    ? `Click a name, or drag over a stretch of time${metric.isHeld ? " for the blocks allocated in it" : ""}`
    : "Click a name to see only that";

  if (hasWaiting)
    offerChoice("activity", "activity", { All: "all", Running: "running", Waiting: "waiting" });
  byId("clear-filters").onclick = () =>
    hasFilters() ? clearFilters() : update(clearedFilters ?? {});
  watch(["figures"], () => {
    const { whole } = state.figures;
    const [only, ...others] = new Set(
      state.picked.flatMap((leaf) => leaf.lineage.flatMap((group) => group.process ?? [])),
    );

    if (hasFilters()) clearedFilters = null;
    byId("clear-filters").hidden = !hasFilters() && !clearedFilters;
    byId("clear-filters").textContent = clearedFilters ? "Restore filters" : "Show all";
    byId("shown").textContent = hasFilters()
      ? `Shares are of ${withSamples(whole)} (${inPercent(whole.percentOf(everything.whole))} of all)`
      : hint;
    byId("shown").classList.toggle("hint", !hasFilters());
    byId("command").hidden = !only || others.length > 0 || data.processes.length < 2;
    byId("command").replaceChildren(
      ...(only ? dotted([`process ${only.pid}`, endingOf(only), only.command]) : []),
    );
  });
}

function startTimeline() {
  const hasChoice = lanes.length > 1 || labelKeys.length > 0 || hasWaiting;

  byId("timeline").hidden = isDiff || (!data.extent && !hasChoice);
  if (byId("timeline").hidden) return;
  byId("range").hidden = byId("ruler").hidden = !data.extent;
  if (data.processes.length > 1) byId("fold-timeline").textContent = "Processes";
  byId("lanes").classList.toggle("with-commands", data.processes.length > 1);
  byId("lanes").classList.toggle("with-waiting", hasWaiting);
  new Timeline();
  startFilterBar();
  if (data.heap && data.extent) startHeapRow(data.heap, data.extent);
  if (data.extent) startRange(data.extent);
  offerFolding("fold-timeline", byId("timeline"), "isTimelineFolded");
  watch(["picked", "isTimelineFolded"], () => state.picked.length > 0 && scrollToPicked());
}
