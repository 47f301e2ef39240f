// Where the flame graph's boxes go, and how one is drawn.

const FLAME_ROW_HEIGHT = 17;
const LEAST_BOX_WIDTH = 0.5;
const LEAST_LABEL_WIDTH = 26;
const LABEL_PADDING = 4;

/**
 * What some calls and all under them would fill, row by row.
 * @param {Omit<Remainder, "depth" | "width">} narrow
 * @param {number} rowCount Of the graph.
 * @param {number} pixelsPerUnit
 * @returns {Remainder[]}
 */
function remaindersOf(narrow, rowCount, pixelsPerUnit) {
  const top = narrow.parent.depth + 1;
  const reaches = new Float64Array(rowCount - top);
  const found = [];

  for (const call of narrow.calls) call.addReaches(reaches);
  for (let frames = reaches.length - 1, width = 0; frames >= 0; frames--) {
    width += reaches[frames] * pixelsPerUnit;
    if (width >= LEAST_BOX_WIDTH) found.push({ ...narrow, depth: top + frames, width });
  }
  return found;
}

/**
 * The boxes that are wide enough to see, by depth and from left to right, and the rest, merged. The
 * zoomed call and those that lead to it take the whole width.
 * @param {Call} root
 * @param {Call} zoom
 * @param {number} width
 * @returns {{rows: Box[][], remainders: Remainder[]}}
 */
function layOutFlame(root, zoom, width) {
  const rows = [root, ...zoom.path].map((call) => [{ call, x: 0, width }]);
  const pixelsPerUnit = width / zoom.total.value;
  const narrow = [];

  for (let depth = zoom.depth; depth < rows.length; depth++) {
    for (let { call: parent, x } of rows[depth]) {
      for (const [index, call] of parent.children.entries()) {
        const box = { call, x, width: call.total.value * pixelsPerUnit };
        if (!(box.width > 0)) break;
        rows[depth + 1] ??= [];
        if (box.width < LEAST_BOX_WIDTH) {
          narrow.push({ parent, calls: parent.children.slice(index), x });
          break;
        }
        rows[depth + 1].push(box);
        x += box.width;
      }
    }
  }
  return {
    rows,
    remainders: narrow.flatMap((one) => remaindersOf(one, rows.length, pixelsPerUnit)),
  };
}

/** The namespaces and classes that a name starts with, or the path to its Go package. */
const SCOPE = /^(?:(?:\w+|\(anonymous namespace\))::)+|^(?:[\w.-]+\/)+(?=[\w-]+\.[\w(])/;

/**
 * As much of a name as fits. Its scope goes first, since neighbours share that.
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {number} room
 */
function fitLabel(context, name, room) {
  const fits = (/** @type {string} */ text) => context.measureText(text).width <= room;
  if (fits(name)) return name;
  const text = name.replace(SCOPE, "");
  if (fits(text)) return fits(`…${text}`) ? `…${text}` : text;
  // No letter is narrower than a pixel.
  const letters = [...text.slice(0, room)];
  const start = (/** @type {number} */ length) => `${letters.slice(0, length).join("")}…`;
  let length = Math.floor((letters.length * room) / context.measureText(letters.join("")).width);
  while (length > 0 && !fits(start(length))) length--;
  return length > 1 ? start(length) : "";
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {number} y
 * @param {string} ink
 */
function drawBox(context, { call, x, width }, y, ink) {
  context.globalAlpha = call.depth < state.zoom.depth ? 0.5 : 1;
  context.fillStyle = callColour(call);
  context.fillRect(x, y, width > 2 ? width - 1 : width, FLAME_ROW_HEIGHT - 1);
  if (width < LEAST_LABEL_WIDTH) return;

  const room = width - 2 * LABEL_PADDING;
  const baseline = y + FLAME_ROW_HEIGHT - 5;
  const label = fitLabel(context, functions[call.func].shownName, room);
  const figure = isDiff
    ? isRealCall(call)
      ? signedChange(call.total)
      : ""
    : inPercent(call.total.percentOf(state.figures.whole));
  const labelWidth = context.measureText(`${label}  `).width;
  context.fillStyle = ink;
  context.fillText(label, x + LABEL_PADDING, baseline);
  if (labelWidth + context.measureText(figure).width <= room) {
    context.globalAlpha *= isDiff ? 1 : 0.65;
    context.fillText(figure, x + LABEL_PADDING + labelWidth, baseline);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Remainder} remainder
 * @param {number} y
 * @param {string} ink
 */
function drawRemainder(context, { parent, calls, depth, x, width }, y, ink) {
  context.globalAlpha = 1;
  context.fillStyle = mutedColour(0.3);
  context.fillRect(x, y, width > 2 ? width - 1 : width, FLAME_ROW_HEIGHT - 1);
  if (width < LEAST_LABEL_WIDTH || depth > parent.depth + 1) return;

  const words = counted(calls.length, "narrow call");
  context.globalAlpha = 0.65;
  context.fillStyle = ink;
  context.fillText(
    fitLabel(context, words, width - 2 * LABEL_PADDING),
    x + LABEL_PADDING,
    y + FLAME_ROW_HEIGHT - 5,
  );
}
