// The figures of the box under the pointer or the keyboard's cursor.

const TOOLTIP_OFFSET = 14;

/** @type {(amount: Amount) => string} */
const inProfileUnits = (amount) =>
  (hasBareCounts ? "" : `${inTimeUnits(amount.ns)}, `) + counted(amount.samples, "sample");

/** @type {(amount: Amount, whole: Amount) => string} */
const withMargin = (amount, whole) =>
  `${inPercent(amount.percentOf(whole))} ±${amount.marginOf(whole).toFixed(1)}`;

/**
 * @param {Call} call
 * @returns {[string, string][]}
 */
function factsOf(call) {
  const { whole } = state.figures;
  /** @type {(amount: Amount) => string} */
  const describe = (amount) =>
    isDiff
      ? `${inPercent(amount.before)} → ${inPercent(amount.after)} (${inPoints(amount.change)} points)`
      : withMargin(amount, whole) + (amount.ns > 0 ? ` (${inProfileUnits(amount)})` : "");
  /** @type {[string, string][]} */
  const facts = [["total", describe(call.total)]];

  if (!call.parent) return [["total", inProfileUnits(whole)]];
  if (!state.isInverted) facts.push(["self", describe(call.self)]);
  if (call.total.waiting > 0 && !isDiff) {
    facts.push(["waiting", `${inPercent((100 * call.total.waiting) / call.total.ns)} of its time`]);
  }
  if (call.depth > state.zoom.depth && state.zoom.parent) {
    facts.push(["of the zoom", inPercent(call.total.percentOf(state.zoom.total))]);
  }
  const sum = isDiff && state.figures.byFunction.find(({ key }) => key === call.func);
  if (sum) {
    const verdict = isRealChange(sum, "total") ? "real" : "noise";
    facts.push(["in all its calls", `${describe(sum.total)}: ${verdict}`]);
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
  const { name, shortName, module } = functions[call.func];
  const site = stacks.site[call.members[0]];
  const place = [module, baseName(data.files[sites.file[site]].path), call.isInlined && "inlined"];
  const rows = factsOf(call).flatMap(([term, text]) => [
    element("dt", "", term),
    element("dd", "", text),
  ]);

  tooltip.replaceChildren(
    element("strong", "", shortName),
    faint(place.filter(Boolean).join(" · ")),
    element("dl", "", ...rows),
  );
  if (name !== shortName) tooltip.append(element("p", "faint", name));
  tooltip.hidden = false;
  const { offsetWidth, offsetHeight } = tooltip;
  const fitsBelow = y + TOOLTIP_OFFSET + offsetHeight < innerHeight;
  tooltip.style.left = `${clamp(x + TOOLTIP_OFFSET, 0, innerWidth - offsetWidth - 4)}px`;
  tooltip.style.top = `${fitsBelow ? y + TOOLTIP_OFFSET : y - TOOLTIP_OFFSET - offsetHeight}px`;
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}
