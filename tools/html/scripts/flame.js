// The flame graph: callers above, callees below. The canvas is only as tall as its window, and
// draws the rows that are scrolled to.

const FLAME_MARGIN = 4;
const ROWS_KEPT_ABOVE = 2;
/** The trunk goes on while a call has this much of the time that it started with. */
const TRUNK_SHARE = 0.8;

class Flame {
  scroller = byId("flame-window");
  canvas = /** @type {HTMLCanvasElement} */ (byId("flame-canvas"));
  /** @type {Box[][]} */
  rows = [];
  /** @type {Remainder[]} */
  remainders = [];
  /** Under the pointer, or where the arrow keys have led. @type {Box | undefined} */
  cursor;
  /** What the rows were laid out for. @type {Call | undefined} */
  zoom;
  zoomDepth = -1;

  constructor() {
    const { canvas, scroller } = this;
    canvas.onpointermove = (event) => this.hover(event);
    canvas.onpointerleave = canvas.onblur = () => this.point(undefined);
    canvas.onclick = (event) => this.zoomTo(this.placeOf(event).box);
    canvas.onkeydown = (event) => this.onKey(event);
    scroller.onscroll = () => this.draw();
    new ResizeObserver(() => this.layOut()).observe(scroller);

    watch(["isInverted"], () => (this.zoomDepth = -1));
    watch(["zoom", "selected", "matches", "isDark"], () =>
      this.zoom === state.zoom ? this.draw() : this.layOut(),
    );
  }

  /** @param {number} depth */
  topOf(depth) {
    return FLAME_MARGIN + depth * FLAME_ROW_HEIGHT;
  }

  layOut() {
    const windowHeight = this.scroller.clientHeight;
    this.zoom = state.zoom;
    Object.assign(this, layOutFlame(state.root, state.zoom, this.canvas.clientWidth));
    this.point(undefined);
    this.canvas.style.height = `${windowHeight - 1}px`;
    byId("flame-extent").style.height =
      `${Math.max(this.topOf(this.rows.length), windowHeight - 1)}px`;
    this.scrollPastTrunk();
    this.draw();
  }

  /** Real stacks start with a long trunk, which would fill the window and say nothing. */
  scrollPastTrunk() {
    const { zoom } = state;
    if (this.zoomDepth === zoom.depth) return; // only the filters or the window have changed
    this.zoomDepth = zoom.depth;

    let call = zoom;
    if (!zoom.parent && !state.isInverted && zoom.children.length > 0) {
      call = zoom.children[0];
      const least = TRUNK_SHARE * call.total.value;
      while (call.children[0]?.total.value > least) call = call.children[0];
    }
    this.scroller.scrollTop = (call.depth - ROWS_KEPT_ABOVE) * FLAME_ROW_HEIGHT;
  }

  draw() {
    const context = freshContext(this.canvas);
    const { scrollTop, clientHeight, scrollHeight } = this.scroller;
    const first = Math.max(0, Math.floor(scrollTop / FLAME_ROW_HEIGHT) - 1);
    const end = first + clientHeight / FLAME_ROW_HEIGHT + 3;
    const boxes = this.rows.slice(first, end).flat();
    const [ink, accent] = [themeColour("--ink"), themeColour("--accent")];

    byId("flame-frame").classList.toggle("has-more-above", scrollTop > 0);
    byId("flame-frame").classList.toggle(
      "has-more-below",
      scrollTop + clientHeight < scrollHeight - 1,
    );
    context.direction = "ltr";
    context.font = "11px system-ui, sans-serif";
    context.translate(0, -scrollTop);
    for (const rest of this.remainders) {
      if (rest.depth >= first && rest.depth < end)
        drawRemainder(context, rest, this.topOf(rest.depth), ink);
    }
    for (const box of boxes) drawBox(context, box, this.topOf(box.call.depth), ink);
    context.globalAlpha = 1;
    context.lineWidth = 1.5;
    context.strokeStyle = accent;
    for (const { call, x, width } of boxes) {
      if (!state.selected || call.func !== state.selected || width < 4) continue;
      context.strokeRect(
        x + 0.75,
        this.topOf(call.depth) + 0.75,
        width - 2.5,
        FLAME_ROW_HEIGHT - 2.5,
      );
    }
  }

  /** @param {MouseEvent} event */
  placeOf({ offsetX, offsetY }) {
    const depth = Math.floor((offsetY + this.scroller.scrollTop - FLAME_MARGIN) / FLAME_ROW_HEIGHT);
    /** @type {(box: {x: number, width: number}) => boolean} */
    const isHit = ({ x, width }) => offsetX >= x && offsetX < x + width;
    return {
      box: this.rows[depth]?.find(isHit),
      remainder: this.remainders.find((rest) => rest.depth === depth && isHit(rest)),
    };
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const { box, remainder } = this.placeOf(event);
    this.point(box, event);
    if (remainder) showRemainderTooltip(remainder, event.clientX, event.clientY);
  }

  /**
   * @param {Box | undefined} box
   * @param {{clientX: number, clientY: number}} [place] For the tooltip; by default, under the box.
   */
  point(box, place) {
    const outline = byId("flame-cursor");
    this.cursor = box;
    outline.hidden = !box;
    this.canvas.style.cursor = box ? "pointer" : "";
    if (!box) return hideTooltip();

    Object.assign(outline.style, {
      left: `${box.x}px`,
      top: `${this.topOf(box.call.depth)}px`,
      width: `${box.width - 1}px`,
      height: `${FLAME_ROW_HEIGHT - 1}px`,
    });
    const { left, top } = this.canvas.getBoundingClientRect();
    const bottom = top + this.topOf(box.call.depth + 0.5) - this.scroller.scrollTop;
    showTooltip(box.call, place?.clientX ?? left + box.x, place?.clientY ?? bottom);
  }

  /** @param {Box | undefined} box */
  zoomTo(box) {
    if (box) zoomTo(box.call);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const from = this.cursor ?? this.rows[state.zoom.depth][0];
    const { depth, parent } = from.call;
    const row = this.rows[depth];
    /** @type {Record<string, () => Box | undefined>} */
    const moves = {
      ArrowLeft: () => row[row.indexOf(from) - 1],
      ArrowRight: () => row[row.indexOf(from) + 1],
      ArrowUp: () => this.rows[depth - 1]?.find(({ call }) => call === parent),
      ArrowDown: () => this.rows[depth + 1]?.find(({ call }) => call.parent === from.call),
    };
    if (event.key === "Enter") return this.zoomTo(from);
    if (!(event.key in moves) || event.altKey) return;
    event.preventDefault();

    const box = moves[event.key]() ?? from;
    scrollToShow(this.scroller, this.topOf(box.call.depth), this.topOf(box.call.depth + 1));
    chooseCall(box.call);
    this.point(box);
  }
}
