// Building blocks for the views. Text only ever enters the page as text nodes, never as markup.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Content[]} children
 */
function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} text */
function faint(text) {
  return element("span", "faint", text);
}

/**
 * @param {string} key Tells it from the other controls, so that focus finds it when it is remade.
 * @param {() => void} action
 * @param {Content[]} children
 */
function button(key, action, ...children) {
  const made = element("button", "", ...children);
  made.dataset.key = key;
  made.onclick = action;
  return made;
}

/**
 * If the change remakes the control that has the focus, its successor gets it. If it has none, the
 * section around it does.
 * @param {() => void} change
 */
function keepingFocus(change) {
  const old = document.activeElement;
  if (!(old instanceof HTMLElement) || old === document.body) return change();
  const section = old.closest("section");

  change();
  const namesakes = old.dataset.key ? section?.querySelectorAll("button, input") : undefined;
  const successor = [old, ...(namesakes ?? [])].find(
    (control) =>
      control instanceof HTMLElement &&
      control.dataset.key === old.dataset.key &&
      control.isConnected &&
      !control.closest("[hidden]"),
  );
  if (successor === document.activeElement) return;
  (successor instanceof HTMLElement ? successor : section)?.focus({ preventScroll: true });
}

/**
 * Facts on one line. Each is apart from the others, whichever way its script runs.
 * @param {(Content | false | 0)[]} facts
 */
function dotted(facts) {
  return facts.flatMap((fact) => (fact ? [" · ", element("span", "", fact)] : [])).slice(1);
}

/** @param {string} colour */
function swatch(colour) {
  const made = element("span", "swatch");
  made.style.background = colour;
  return made;
}

/**
 * Gives a canvas one pixel for each of the screen's, and a blank context in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
function freshContext(canvas) {
  const { clientWidth, clientHeight } = canvas;
  canvas.width = Math.round(clientWidth * devicePixelRatio);
  canvas.height = Math.round(clientHeight * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/**
 * Scrolls no further than is needed to show a stretch of the contents.
 * @param {HTMLElement} scroller
 * @param {number} top
 * @param {number} bottom
 */
function scrollToShow(scroller, top, bottom) {
  scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, bottom - scroller.clientHeight));
}

/**
 * Reports a drag that starts with this event, until the pointer is let go.
 * @param {HTMLElement} target
 * @param {PointerEvent} start
 * @param {(event: PointerEvent) => void} onMove
 * @param {() => void} [onEnd]
 */
function followDrag(target, start, onMove, onEnd) {
  target.setPointerCapture(start.pointerId);
  target.onpointermove = onMove;
  target.onpointerup = target.onpointercancel = () => {
    target.onpointermove = target.onpointerup = target.onpointercancel = null;
    onEnd?.();
  };
}

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
