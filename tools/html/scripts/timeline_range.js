// The timeline's ruler, and the stretch of time that is chosen on it, by dragging or by typing.

const TICK_SPACING = 90;
const LEAST_DRAG = 3;
/** With more stacks and samples than this, the views follow a drag only at its end. */
const MOST_FOR_LIVE_DRAGS = 100_000;

/** @type {(least: number) => number} The first of 1, 2, 5, 10, 20... that is large enough. */
const roundStep = (least) => {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
};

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
  for (let time = Math.ceil(extent.from / step) * step; time < extent.to - step / 3; time += step) {
    const tick = ticks.appendChild(element("span", "", `${Number((time / 1e6).toFixed(6))} s`));
    tick.style.left = placeOnTrack(time, extent);
  }
}

/**
 * @param {Stretch | null} range
 * @param {Stretch} extent
 */
function shadeOutside(range, extent) {
  const { classList, style } = byId("lanes");
  classList.toggle("ranged", range !== null);
  style.setProperty("--from", placeOnTrack((range ?? extent).from, extent));
  style.setProperty("--to", placeOnTrack((range ?? extent).to, extent));
}

/** @param {Stretch} extent */
function startDragging(extent) {
  const size = lanes.reduce((sum, lane) => sum + lane.stack.length, recorded.count);
  const isLive = size <= MOST_FOR_LIVE_DRAGS;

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

    let ends = { from: "", to: "" };
    /** @param {PointerEvent} event */
    const onMove = ({ clientX }) => {
      const [left, right] = [start.clientX, clientX].sort((a, b) => a - b);
      if (right - left < LEAST_DRAG) return;
      const range = { from: timeAt(left, Math.floor), to: timeAt(right, Math.ceil) };
      ends = { from: String(range.from / 1e6), to: String(range.to / 1e6) };
      if (isLive) update({ ...ends, isDragging: true });
      else shadeOutside(range, extent);
    };
    followDrag(byId("lanes"), start, onMove, () => update({ ...ends, isDragging: false }));
  };
}

/** @param {Stretch} extent */
function startRange(extent) {
  const [from, to] = [inputById("from"), inputById("to")];

  from.placeholder = (extent.from / 1e6).toFixed(3);
  to.placeholder = (extent.to / 1e6).toFixed(3);
  from.onchange = to.onchange = () => update({ from: from.value.trim(), to: to.value.trim() });
  watch(["from", "to"], () => {
    [from.value, to.value] = [state.from, state.to];
    from.ariaInvalid = to.ariaInvalid = String(state.rangeProblem !== "");
    shadeOutside(state.range, extent);
  });
  byId("lanes").classList.add("timed");
  new ResizeObserver(() => drawRuler(extent)).observe(byId("ticks"));
  startDragging(extent);
}
