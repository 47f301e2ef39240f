// The first row of the timeline, if the heap was recorded: how much of it was in use over time.

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number[]} levels
 */
function drawHeap(canvas, levels) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const context = freshContext(canvas);
  const most = Math.max(1, ...levels);
  /** @type {(step: number) => number} */
  const leftOf = (step) => (step * width) / levels.length;

  context.moveTo(0, height);
  levels.forEach((bytes, step) => {
    context.lineTo(leftOf(step), height * (1 - bytes / most));
    context.lineTo(leftOf(step + 1), height * (1 - bytes / most));
  });
  context.lineTo(width, height);
  context.fillStyle = themeColour("--meter");
  context.fill();
}

/**
 * @param {number[]} levels
 * @param {Stretch} extent
 */
function startHeapRow(levels, { from, to }) {
  const canvas = element("canvas");
  const figure = element("span", "time");
  const who = element("span", "who", element("span", "name faint", "heap in use"), figure);
  const track = element("div", "track", canvas);
  const showPeak = () => (figure.textContent = `peak ${inBytes(Math.max(...levels))}`);

  track.onpointermove = ({ clientX }) => {
    const { left, width } = track.getBoundingClientRect();
    const part = clamp((clientX - left) / width, 0, 1);
    const bytes = levels[Math.min(Math.floor(part * levels.length), levels.length - 1)];
    figure.textContent = `${inBytes(bytes)} at ${inTimeUnits(1e3 * (from + part * (to - from)))}`;
  };
  track.onpointerleave = showPeak;
  showPeak();
  byId("lanes").classList.add("with-heap");
  byId("ruler").after(Object.assign(element("div", "lane", who, track), { id: "heap" }));
  new ResizeObserver(() => drawHeap(canvas, levels)).observe(canvas);
  watch(["isDark"], () => drawHeap(canvas, levels));
}
