// A row for each thread. Ticking rows and dragging over time filter every view.

/** From this many threads, a first row sums them. */
const MANY_LANES = 5;

const hasFilters = () => state.range !== null || state.picked.size > 0 || state.activity !== "all";

function clearFilters() {
  update({ range: null, picked: new Set(), activity: "all" });
}

/** @param {Lane} lane */
function threadLabel(lane) {
  const box = element("input");
  const running = lane.total.ns - lane.total.waiting;
  const size = hasBareCounts ? DIGITS.format(lane.total.samples) : inTimeUnits(running);
  const name = element("span", "", lane.name || "thread");
  const label = element(
    "label",
    "",
    box,
    name,
    faint(lane.tid ? String(lane.tid) : ""),
    faint(size),
  );

  label.title = `${lane.name}: thread ${lane.tid} of process ${lane.pid}; ${inProfileUnits(lane.total)}`;
  box.type = "checkbox";
  box.onchange = () => {
    const picked = new Set(state.picked);
    if (!picked.delete(lane)) picked.add(lane);
    update({ picked });
  };
  watch(["picked"], () => {
    box.checked = state.picked.has(lane);
    label.parentElement?.classList.toggle("left-out", state.picked.size > 0 && !box.checked);
  });
  return label;
}

function startLanes() {
  const running = (/** @type {Lane} */ { total }) => total.ns - total.waiting;
  const rows = [...lanes].sort((a, b) => running(b) - running(a)).map((lane) => [lane]);
  const activityOf = laneCanvases(["matches", "isDark"], activityLayers);
  const selectionOf = laneCanvases(["selected", "isDark"], selectionLayers);

  if (lanes.length >= MANY_LANES && data.extent) rows.unshift(lanes);
  for (const shown of rows) {
    const label =
      shown.length > 1 ? element("label", "faint", "all threads, running") : threadLabel(shown[0]);
    const track = element("div", "track", activityOf(shown), selectionOf(shown));
    byId("lanes").append(element("div", "lane", label, track));
  }
}

function startTimeline() {
  const hint = data.extent
    ? "Drag over a stretch of time, or tick threads"
    : "Tick threads to see only those";

  byId("timeline").hidden = isDiff || (!data.extent && lanes.length < 2 && !hasWaiting);
  if (byId("timeline").hidden) return;
  byId("range").hidden = byId("ruler").hidden = !data.extent;
  startLanes();
  if (data.extent) startRange(data.extent);
  if (hasWaiting)
    offerChoice("activity", "activity", { All: "all", Running: "running", Waiting: "waiting" });
  byId("clear-filters").onclick = clearFilters;
  watch(["figures"], () => {
    const { whole } = state.figures;
    byId("clear-filters").hidden = !hasFilters();
    byId("shown").textContent = hasFilters()
      ? `Shares are of ${inProfileUnits(whole)} (${inPercent(whole.percentOf(everything.whole))} of all)`
      : hint;
  });
}
