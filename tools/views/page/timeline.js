// A row for each thread. Ticking rows and dragging over time filter every view.

const TICK_SPACING = 90;
const LEAST_DRAG = 3;

/** @type {(least: number) => number} The first of 1, 2, 5, 10, 20... that is large enough. */
const roundStep = (least) => {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
};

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

/** There may be thousands of rows, so each is drawn only while it is in view. */
function startLanes() {
  const running = (/** @type {Lane} */ { total }) => total.ns - total.waiting;
  const rows = [...lanes].sort((a, b) => running(b) - running(a)).map((lane) => [lane]);
  /** @type {Map<Element, () => void>} */
  const painters = new Map();
  /** @type {Set<Element>} */
  const inView = new Set();
  /** @type {Layers} */
  let layers;
  const paintAll = () => inView.forEach((canvas) => painters.get(canvas)?.());
  const observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) inView.add(target) && painters.get(target)?.();
      else inView.delete(target);
    }
  });

  if (lanes.length > 4 && data.extent) rows.unshift(lanes);
  for (const shown of rows) {
    const canvas = element("canvas");
    const label =
      shown.length > 1 ? element("label", "faint", "all threads, running") : threadLabel(shown[0]);
    byId("lanes").append(element("div", "lane", label, element("div", "track", canvas)));
    painters.set(canvas, () =>
      data.extent
        ? drawTimedLane(canvas, shown, layers, data.extent)
        : drawUntimedLane(canvas, shown, layers),
    );
    observer.observe(canvas);
  }
  watch(["matches", "selected", "isDark"], () => {
    layers = timelineLayers();
    paintAll();
  });
  addEventListener("resize", paintAll);
}

/** @type {(time: number, extent: Stretch) => string} */
const placeOnTrack = (time, { from, to }) =>
  `${clamp((100 * (time - from)) / (to - from), 0, 100)}%`;

/** @param {Stretch} extent */
function drawRuler(extent) {
  const ticks = byId("ticks");
  const step = roundStep(
    ((extent.to - extent.from) * TICK_SPACING) / Math.max(ticks.clientWidth, 1),
  );
  ticks.replaceChildren();
  for (let time = Math.ceil(extent.from / step) * step; time < extent.to; time += step) {
    const tick = ticks.appendChild(element("span", "", `${Number((time / 1e6).toFixed(6))} s`));
    tick.style.left = placeOnTrack(time, extent);
  }
}

/** @param {Stretch} extent */
function startDragging(extent) {
  byId("lanes").onpointerdown = (start) => {
    if (start.button !== 0 || !(start.target instanceof Element && start.target.closest(".track")))
      return;
    const track = byId("ticks").getBoundingClientRect();
    const usPerPixel = (extent.to - extent.from) / track.width;
    // Round times can be typed into --from and --to.
    const step = Math.max(1, 10 ** Math.floor(Math.log10(usPerPixel)));
    /** @type {(x: number, round: (x: number) => number) => number} */
    const timeAt = (x, round) =>
      round((extent.from + clamp(x - track.left, 0, track.width) * usPerPixel) / step) * step;

    update({ range: null });
    followDrag(byId("lanes"), start, ({ clientX }) => {
      const [left, right] = [start.clientX, clientX].sort((a, b) => a - b);
      if (right - left < LEAST_DRAG) return;
      update({ range: { from: timeAt(left, Math.floor), to: timeAt(right, Math.ceil) } });
    });
  };
}

/** @param {Stretch} extent */
function startRange(extent) {
  const [from, to] = [inputById("from"), inputById("to")];
  const { classList, style } = byId("lanes");

  from.placeholder = (extent.from / 1e6).toFixed(3);
  to.placeholder = (extent.to / 1e6).toFixed(3);
  from.onchange = to.onchange = () => {
    const [start, end] = [
      from.value ? Math.round(from.valueAsNumber * 1e6) : extent.from,
      to.value ? Math.round(to.valueAsNumber * 1e6) : extent.to,
    ];
    update({ range: from.value || to.value ? { from: start, to: end } : null });
  };
  watch(["range"], () => {
    const { range } = state;
    classList.toggle("ranged", range !== null);
    from.value = range ? String(range.from / 1e6) : "";
    to.value = range && range.to !== extent.to ? String(range.to / 1e6) : "";
    style.setProperty("--from", placeOnTrack((range ?? extent).from, extent));
    style.setProperty("--to", placeOnTrack((range ?? extent).to, extent));
  });
  classList.add("timed");
  drawRuler(extent);
  addEventListener("resize", () => drawRuler(extent));
  startDragging(extent);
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
