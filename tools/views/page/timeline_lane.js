// Draws one row of the timeline: how busy its threads were at each moment, and in what. A strip
// under it shows when they were in the selected function.

const BIN_WIDTH = 2;
const NO_LAYER = 255;

/**
 * How samples are sorted into colours: each stack's layer, and each layer's colour from the bottom.
 * @typedef {{layerOf: Uint8Array, colours: string[]}} Layers
 */

/** @returns {Layers} */
function activityLayers() {
  const { matches } = state;
  if (matches) {
    const layerOf = stacksThrough((func) => matches.has(func)).map((flag) => 1 - flag);
    return { layerOf, colours: [matchColour(), mutedColour(0.4)] };
  }
  const isWait = (/** @type {Family} */ family) => Number(family === KIND_FAMILIES.waiting);
  const order = [...new Set(families)].sort((a, b) => isWait(a) - isWait(b));
  const layerOfFunction = families.map((family) => order.indexOf(family));
  return {
    layerOf: new Uint8Array(stacks.count).map((_, stack) => layerOfFunction[stacks.func[stack]]),
    colours: order.map((family) => shade(family, isWait(family) ? 0.3 : 1)),
  };
}

/** @returns {Layers} */
function selectionLayers() {
  const flags = stacksThrough((func) => func === state.selected);
  return {
    layerOf: flags.map((flag) => (flag ? 0 : NO_LAYER)),
    colours: [themeColour("--accent")],
  };
}

/**
 * For each layer, how many threads were in it during each bin of time.
 * @param {Lane[]} shown
 * @param {Layers} layers
 * @param {Stretch} extent
 * @param {number} binCount
 */
function binSamples(shown, { layerOf, colours }, { from, to }, binCount) {
  const bins = colours.map(() => new Float64Array(binCount));
  const binsPerUs = binCount / (to - from);
  // Together, the threads' waits would hide their work.
  const hidesWaits = hasWaiting && shown.length > 1;

  for (const { stack, time, ns } of shown) {
    for (let i = 0; i < stack.length; i++) {
      const layer = layerOf[stack[i]];
      if (layer === NO_LAYER || (hidesWaits && stacks.isWaiting[stack[i]])) continue;
      const end = Math.min((time[i] - from) * binsPerUs, binCount);
      const start = Math.max(end - ns[i] * 1e-3 * binsPerUs, 0);
      for (let bin = start | 0; bin < end; bin++) {
        bins[layer][bin] += Math.min(end, bin + 1) - Math.max(start, bin);
      }
    }
  }
  return bins;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Lane[]} shown
 * @param {Layers} layers
 * @param {Stretch} extent
 */
function drawTimedLane(canvas, shown, layers, extent) {
  const context = freshContext(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const binCount = Math.ceil(width / BIN_WIDTH);
  const bins = binSamples(shown, layers, extent, binCount);
  const sums = bins[0].map((_, bin) => bins.reduce((sum, layer) => sum + layer[bin], 0));
  const full = shown.length > 1 ? Math.max(1, ...sums) : 1;
  const reached = new Float64Array(binCount);

  context.scale(width / binCount, 1);
  bins.forEach((layer, index) => {
    context.fillStyle = layers.colours[index];
    layer.forEach((threads, bin) => {
      if (threads === 0) return;
      // However brief the work, it leaves a mark.
      const size = (threads / sums[bin]) * clamp(sums[bin] / full, 0.1, 1) * height;
      reached[bin] += size;
      context.fillRect(bin, height - reached[bin], 1, size);
    });
  });
}

/**
 * Without times, a row is a bar as long as its share.
 * @param {HTMLCanvasElement} canvas
 * @param {Lane[]} shown
 * @param {Layers} layers
 */
function drawUntimedLane(canvas, shown, { layerOf, colours }) {
  const context = freshContext(canvas);
  const sizes = new Float64Array(NO_LAYER + 1);
  let x = 0;
  for (const lane of shown) lane.stack.forEach((stack, i) => (sizes[layerOf[stack]] += lane.ns[i]));
  colours.forEach((colour, layer) => {
    const width = (sizes[layer] / everything.whole.ns) * canvas.clientWidth;
    context.fillStyle = colour;
    context.fillRect(x, 0, width, canvas.clientHeight);
    x += width;
  });
}

/**
 * Gives a maker of canvases that show these layers. There may be thousands, so each is drawn only
 * while it is in view.
 * @param {(keyof State)[]} keys What the layers depend on.
 * @param {() => Layers} layersNow
 * @returns {(shown: Lane[]) => HTMLCanvasElement}
 */
function laneCanvases(keys, layersNow) {
  /** @type {Map<HTMLCanvasElement, Lane[]>} */
  const lanesOf = new Map();
  /** @type {Set<HTMLCanvasElement>} */
  const inView = new Set();
  /** @type {Layers} */
  let layers;

  /** @param {HTMLCanvasElement} canvas */
  function draw(canvas) {
    const shown = lanesOf.get(canvas) ?? [];
    if (data.extent) drawTimedLane(canvas, shown, layers, data.extent);
    else drawUntimedLane(canvas, shown, layers);
  }
  const observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      const canvas = /** @type {HTMLCanvasElement} */ (target);
      inView[isIntersecting ? "add" : "delete"](canvas);
      if (isIntersecting) draw(canvas);
    }
  });

  watch(keys, () => {
    layers = layersNow();
    inView.forEach(draw);
  });
  addEventListener("resize", () => inView.forEach(draw));
  return (shown) => {
    const canvas = element("canvas");
    lanesOf.set(canvas, shown);
    observer.observe(canvas);
    return canvas;
  };
}
