// The figures of the box under the pointer or the keyboard's cursor.

const TOOLTIP_OFFSET = 14;

/**
 * @param {Call} call
 * @returns {[string, string][]}
 */
function changesOf(call) {
  /** @type {(amount: Amount) => string} */
  const describe = (amount) => `${beforeAndAfter(amount)} (${signedChange(amount)})`;
  const sum = state.figures.ofFunction.get(call.func);
  /** @type {[string, string][]} */
  const facts = [["total", describe(call.total)]];

  if (!sum) return facts;
  if (!state.isInverted) facts.push(["self", describe(call.self)]);
  const { isUnmatched, isReal } = verdictOn(call.func, "total");
  const verdict = isUnmatched ? "unknown" : isReal ? "real" : "noise";
  return [...facts, ["in all its calls", `${describe(sum.total)}: ${verdict}`]];
}

/**
 * @param {Call} call
 * @returns {[string, string][]}
 */
function sharesOf(call) {
  /** @type {(amount: Amount) => string} */
  const describe = (amount) =>
    inBrief(amount) + (amount.value > 0 ? ` (${withSamples(amount)})` : "");
  /** @type {[string, string][]} */
  const facts = [["total", describe(call.total)]];

  if (!call.parent) return [["total", withSamples(call.total)]];
  if (!state.isInverted) facts.push(["self", describe(call.self)]);
  if (call.total.waiting > 0) {
    facts.push([
      "waiting",
      `${inPercent((100 * call.total.waiting) / call.total.value)} of its time`,
    ]);
  }
  if (call.depth > state.zoom.depth && state.zoom.parent) {
    facts.push(["of the zoom", inPercent(call.total.percentOf(state.zoom.total))]);
  }
  return facts;
}

/**
 * @param {Call} call
 * @param {number} x
 * @param {number} y
 */
function showTooltip(call, x, y) {
  const tooltip = byId("tooltip");
  const { name, shownName, module } = functions[call.func];
  const site = state.stacks.site[call.members[0]];
  const place = [module, baseName(data.files[sites.file[site]].path), call.isInlined && "inlined"];
  const rows = (isDiff ? changesOf : sharesOf)(call).flatMap(([term, text]) => [
    element("dt", "", term),
    element("dd", "", text),
  ]);

  tooltip.replaceChildren(
    element("strong", "", shownName),
    element("span", "faint", ...dotted(place)),
    element("dl", "", ...rows),
  );
  if (name !== shownName) tooltip.append(element("p", "faint", name));
  placeTooltip(x, y);
}

/**
 * @param {Remainder} remainder
 * @param {number} x
 * @param {number} y
 */
function showRemainderTooltip({ calls }, x, y) {
  const sum = calls.reduce((all, { total }) => all.add(total), new Amount());
  byId("tooltip").replaceChildren(
    element("strong", "", `${counted(calls.length, "call")} too narrow to draw`),
    element("dl", "", element("dt", "", "total"), element("dd", "", inBrief(sum))),
    element("p", "faint", "The call tree lists them."),
  );
  placeTooltip(x, y);
}

/**
 * @param {number} x
 * @param {number} y
 */
function placeTooltip(x, y) {
  const tooltip = byId("tooltip");
  tooltip.hidden = false;
  const { offsetWidth, offsetHeight } = tooltip;
  const fitsBelow = y + TOOLTIP_OFFSET + offsetHeight < innerHeight;
  tooltip.style.left = `${clamp(x + TOOLTIP_OFFSET, 0, innerWidth - offsetWidth - 4)}px`;
  tooltip.style.top = `${fitsBelow ? y + TOOLTIP_OFFSET : y - TOOLTIP_OFFSET - offsetHeight}px`;
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}
