// Draws one row of the timeline: how busy its threads were at each moment, and in what.

const BIN_WIDTH = 2;
const SELECTION_STRIP_HEIGHT = 3;

/**
 * How samples are sorted into colours: the layer of each stack, and each layer's colour, from the
 * bottom up. `selected` flags the stacks that have the selected function.
 * @typedef {{layerOf: Uint8Array, colours: string[], selected: Uint8Array}} Layers
 */

/** @returns {Layers} */
function timelineLayers() {
  const { matches } = state;
  const selected = stacksThrough((func) => func === state.selected);
  if (matches) {
    const colours = [matchColour(), shade({ hue: 220, saturation: 10 }, 0.4)];
    return {
      layerOf: stacksThrough((func) => matches.has(func)).map((flag) => 1 - flag),
      colours,
      selected,
    };
  }
  const isWait = (/** @type {Family} */ family) => Number(family === KIND_FAMILIES.waiting);
  const order = [...new Set(families)].sort((a, b) => isWait(a) - isWait(b));
  const layerOfFunction = families.map((family) => order.indexOf(family));
  return {
    layerOf: new Uint8Array(stacks.count).map((_, stack) => layerOfFunction[stacks.func[stack]]),
    colours: order.map((family) => shade(family, isWait(family) ? 0.3 : 1)),
    selected,
  };
}

/**
 * For each layer, and last for the selection, how many threads were in it in each bin of time.
 * @param {Lane[]} shown
 * @param {Layers} layers
 * @param {Stretch} extent
 * @param {number} binCount
 */
function binSamples(shown, { layerOf, colours, selected }, extent, binCount) {
  const bins = [...colours, ""].map(() => new Float32Array(binCount));
  const binsPerUs = binCount / (extent.to - extent.from);
  for (const lane of shown) {
    for (let i = 0; i < lane.stack.length; i++) {
      const stack = lane.stack[i];
      // Together, the threads' waits would hide their work.
      if (shown.length > 1 && stacks.isWaiting[stack]) continue;
      const end = Math.min((lane.time[i] - extent.from) * binsPerUs, binCount);
      const start = Math.max(end - (lane.ns[i] / 1e3) * binsPerUs, 0);
      for (let bin = Math.floor(start); bin < end; bin++) {
        const overlap = Math.min(end, bin + 1) - Math.max(start, bin);
        bins[layerOf[stack]][bin] += overlap;
        if (selected[stack]) bins[colours.length][bin] += overlap;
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
  const binCount = Math.ceil(canvas.clientWidth / BIN_WIDTH);
  const bins = binSamples(shown, layers, extent, binCount);
  const selection = /** @type {Float32Array} */ (bins.pop());
  const sums = selection.map((_, bin) => bins.reduce((sum, layer) => sum + layer[bin], 0));
  const full = shown.length > 1 ? Math.max(1, ...sums) : 1;
  const height = canvas.clientHeight - SELECTION_STRIP_HEIGHT;
  const reached = new Float32Array(binCount);

  context.scale(canvas.clientWidth / (binCount * BIN_WIDTH), 1);
  bins.forEach((layer, index) => {
    context.fillStyle = layers.colours[index];
    context.beginPath();
    layer.forEach((threads, bin) => {
      if (threads === 0) return;
      // However brief the work, it leaves a mark.
      const size = (threads / sums[bin]) * clamp((sums[bin] / full) * height, 1, height);
      reached[bin] += size;
      context.rect(bin * BIN_WIDTH, height - reached[bin], BIN_WIDTH, size);
    });
    context.fill();
  });
  context.fillStyle = themeColour("--accent");
  selection.forEach((threads, bin) => {
    if (threads === 0) return;
    context.globalAlpha = clamp(threads / full, 0.15, 1);
    context.fillRect(bin * BIN_WIDTH, height + 1, BIN_WIDTH, SELECTION_STRIP_HEIGHT - 1);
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
  const sizes = new Float64Array(colours.length);
  let x = 0;
  for (const lane of shown) lane.stack.forEach((stack, i) => (sizes[layerOf[stack]] += lane.ns[i]));
  sizes.forEach((ns, layer) => {
    const width = (ns / everything.whole.ns) * canvas.clientWidth;
    context.fillStyle = colours[layer];
    context.fillRect(x, 0, width, canvas.clientHeight);
    x += width;
  });
}
