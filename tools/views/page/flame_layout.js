// Where the flame graph's boxes go, and how one is drawn.

const FLAME_ROW_HEIGHT = 17;
const LEAST_BOX_WIDTH = 0.5;
const LEAST_LABEL_WIDTH = 26;
const LABEL_PADDING = 4;

/** @typedef {{call: Call, x: number, width: number}} Box */

/**
 * The boxes that are wide enough to see, by depth and from left to right. The zoomed call and those
 * that lead to it take the whole width.
 * @param {Call} root
 * @param {Call} zoom
 * @param {number} width
 * @returns {Box[][]}
 */
function layOutFlame(root, zoom, width) {
  const rows = [root, ...zoom.path].map((call) => [{ call, x: 0, width }]);
  const pixelsPerNs = width / zoom.total.ns;

  for (let row = rows[rows.length - 1]; ; rows.push(row)) {
    const above = row;
    row = [];
    for (let { call: parent, x } of above) {
      for (const call of parent.children) {
        const box = { call, x, width: call.total.ns * pixelsPerNs };
        if (!(box.width >= LEAST_BOX_WIDTH)) break;
        row.push(box);
        x += box.width;
      }
    }
    if (row.length === 0) return rows;
  }
}

/**
 * As much of a name as fits. Its namespace or package goes first, since neighbours share those.
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {number} room
 */
function fitLabel(context, name, room) {
  const fits = (/** @type {string} */ text) => context.measureText(text).width <= room;
  if (fits(name)) return name;
  const text = name.replace(/^.*(::|\/)(?=[^/]+$)/, "");
  let length = Math.floor((text.length * room) / context.measureText(text).width);
  if (length >= text.length) return text;
  while (length > 0 && !fits(`${text.slice(0, length)}…`)) length--;
  return length > 1 ? `${text.slice(0, length)}…` : "";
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
  const label = fitLabel(context, functions[call.func].shortName, room);
  const figure = isDiff
    ? inPoints(call.total.change)
    : inPercent(call.total.percentOf(state.figures.whole));
  const labelWidth = context.measureText(`${label}  `).width;
  context.fillStyle = ink;
  context.fillText(label, x + LABEL_PADDING, baseline);
  if (figure !== "0.0" && labelWidth + context.measureText(figure).width <= room) {
    context.globalAlpha *= 0.65;
    context.fillText(figure, x + LABEL_PADDING + labelWidth, baseline);
  }
}
