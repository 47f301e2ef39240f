// Draws one row of the timeline: how busy its threads were at each moment, and in what. A strip
// under it shows when they were in the selected function.

const BIN_WIDTH = 2;
const NO_LAYER = 255;

/** @param {Uint8Array} layerOf By the stacks that are shown. */
function byRecordedStack(layerOf) {
  if (state.stacks === recorded) return layerOf;
  const { placeOf } = state.stacks;
  const layers = new Uint8Array(recorded.count);
  for (let stack = 0; stack < recorded.count; stack++) layers[stack] = layerOf[placeOf[stack]];
  return layers;
}

/**
 * Layer 0 for the stacks with a function that passes the test.
 * @param {(func: number) => boolean} test
 * @param {number} otherwise
 */
function layersThrough(test, otherwise) {
  const { stacks } = state;
  const layerOf = new Uint8Array(stacks.count).fill(otherwise);
  for (const stack of stacks.entriesTo(test)) layerOf.fill(0, stack, stacks.end[stack]);
  return byRecordedStack(layerOf);
}

/** @returns {Layers} */
function activityLayers() {
  const { matches, stacks } = state;
  if (matches) {
    const layerOf = layersThrough((func) => matches.has(func), 1);
    return { layerOf, colours: [matchColour(), mutedColour(0.4)] };
  }
  const isWait = (/** @type {Family} */ family) => Number(family === KIND_FAMILIES.waiting);
  const order = [...new Set(families)].sort((a, b) => isWait(a) - isWait(b));
  const layerOfFunction = families.map((family) => order.indexOf(family));
  const layerOf = new Uint8Array(stacks.count);
  for (let stack = 0; stack < stacks.count; stack++)
    layerOf[stack] = layerOfFunction[stacks.func[stack]];
  return {
    layerOf: byRecordedStack(layerOf),
    colours: order.map((family) => shade(family, isWait(family) ? 0.3 : 1)),
  };
}

/** @returns {Layers} */
function selectionLayers() {
  const { selected } = state;
  const layerOf = layersThrough((func) => func === selected, NO_LAYER);
  return { layerOf, colours: [themeColour("--accent")] };
}

/** @type {(track: Track) => Uint8Array} A flag for each set of labels. */
const labelSetsOn = ({ label }) => labelSetsPassing(label < 0 ? [] : [labelGroups[label]]);

/**
 * For each layer, how many threads were in it during each bin of time. A metric that is not a
 * clock has its value in the bin where it was sampled.
 * @param {Track} track
 * @param {Layers} layers
 * @param {Stretch} extent
 * @param {number} binCount
 */
function binSamples(track, { layerOf, colours }, { from, to }, binCount) {
  const bins = colours.map(() => new Float64Array(binCount));
  const binsPerUs = binCount / (to - from);
  // Together, the threads' waits would hide their work.
  const hidesWaits = hasWaiting && track.lanes.length > 1;
  const isOnTrack = labelSetsOn(track);

  for (const { stack, time, value, labels } of track.lanes) {
    for (let i = 0; i < stack.length; i++) {
      const layer = layerOf[stack[i]];
      if (layer === NO_LAYER || !isOnTrack[labels[i]]) continue;
      if (hidesWaits && isWaitingStack[stack[i]]) continue;
      const end = Math.min((time[i] - from) * binsPerUs, binCount);
      if (!metric.isClock) {
        bins[layer][clamp(end | 0, 0, binCount - 1)] += value[i];
        continue;
      }
      const start = Math.max(end - value[i] * 1e-3 * binsPerUs, 0);
      for (let bin = start | 0; bin < end; bin++) {
        bins[layer][bin] += Math.min(end, bin + 1) - Math.max(start, bin);
      }
    }
  }
  return bins;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Track} track
 * @param {Layers} layers
 * @param {Stretch} extent
 */
function drawTimedLane(canvas, track, layers, extent) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const context = freshContext(canvas);
  const binCount = Math.ceil(width / BIN_WIDTH);
  const bins = binSamples(track, layers, extent, binCount);
  const sums = bins[0].map((_, bin) => bins.reduce((sum, layer) => sum + layer[bin], 0));
  const full = track.lanes.length > 1 || !metric.isClock ? Math.max(1, ...sums) : 1;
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
 * @param {Track} track
 * @param {Layers} layers
 */
function drawUntimedLane(canvas, track, { layerOf, colours }) {
  const context = freshContext(canvas);
  const isOnTrack = labelSetsOn(track);
  const sizes = new Float64Array(NO_LAYER + 1);
  let x = 0;

  for (const { stack, value, labels } of track.lanes)
    stack.forEach((id, i) => (sizes[layerOf[id]] += value[i] * isOnTrack[labels[i]]));
  colours.forEach((colour, layer) => {
    const width = (sizes[layer] / everything.whole.value) * canvas.clientWidth;
    context.fillStyle = colour;
    context.fillRect(x, 0, width, canvas.clientHeight);
    x += width;
  });
}

/**
 * Gives a maker of canvases that show these layers. There may be thousands, so each is drawn only
 * when it is in view, and after the views that answer a click.
 * @param {(keyof State)[]} keys What the layers depend on.
 * @param {() => Layers} layersNow
 * @returns {(track: Track) => HTMLCanvasElement}
 */
function laneCanvases(keys, layersNow) {
  /** @type {Map<Element, () => void>} */
  const drawings = new Map();
  /** @type {Set<Element>} */
  const upToDate = new Set();
  /** @type {Layers | undefined} */
  let layers;

  const observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting || upToDate.has(target)) continue;
      upToDate.add(target);
      drawings.get(target)?.();
    }
  });
  function outdate() {
    layers = undefined;
    // An observer reports on each canvas that it is given, once the page has been painted.
    for (const canvas of upToDate) {
      observer.unobserve(canvas);
      observer.observe(canvas);
    }
    upToDate.clear();
  }

  watch(keys, outdate);
  addEventListener("resize", outdate);
  return (track) => {
    const canvas = element("canvas");
    drawings.set(canvas, () => {
      layers ??= layersNow();
      if (data.extent) drawTimedLane(canvas, track, layers, data.extent);
      else drawUntimedLane(canvas, track, layers);
    });
    observer.observe(canvas);
    return canvas;
  };
}

function trackMaker() {
  const activityOf = laneCanvases(["matches", "stacks", "isDark"], activityLayers);
  const selectionOf = laneCanvases(["selected", "stacks", "isDark"], selectionLayers);

  return (/** @type {Track} */ track) => {
    const made = element("div", "track", activityOf(track), selectionOf(track));
    const life = track.process?.life;
    if (life && data.extent) {
      made.style.setProperty("--born", placeOnTrack(life.from, data.extent));
      made.style.setProperty("--died", placeOnTrack(life.to, data.extent));
    }
    return made;
  };
}
