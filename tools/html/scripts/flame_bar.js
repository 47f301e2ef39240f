// The controls and the legend above the flame graph.

function resetZoom() {
  update({ zoomPath: [] });
}

/** @param {string} pattern */
function hideAlso(pattern) {
  if (pattern && !state.hide.includes(pattern)) update({ hide: [...state.hide, pattern] });
}

/** @param {string} pattern */
function hiddenChip(pattern) {
  const showAgain = () => update({ hide: state.hide.filter((other) => other !== pattern) });
  const chip = button(`hidden ${pattern}`, showAgain, element("s", "", pattern), " ×");
  chip.title = chip.ariaLabel = `Show ${pattern} again`;
  return chip;
}

function startHidingControls() {
  const [ownCode, input] = [inputById("own-code"), inputById("hide")];

  ownCode.onchange = () => update({ isOwnCode: ownCode.checked });
  input.onkeydown = ({ key }) => {
    if (key !== "Enter") return;
    hideAlso(input.value.trim());
    input.value = "";
  };
  watch(["isOwnCode"], () => (ownCode.checked = state.isOwnCode));
  watch(["hide"], () => byId("hidden").replaceChildren(...state.hide.map(hiddenChip)));
}

function startFlameBar() {
  offerChoice("direction", "isInverted", { "Top down": false, Inverted: true });
  if (isDiff) offerChoice("side", "side", { "Widths before": 0, "Widths after": 1 });
  if (data.diff?.quantities.includes("time"))
    offerChoice("quantity", "quantity", {
      [metric.isTime ? "Time" : metricTitle]: "time",
      Shares: "share",
    });
  byId("hiding").hidden = isDiff;
  startHidingControls();
  byId("reset-zoom").onclick = resetZoom;
  watch(["zoom"], () => (byId("reset-zoom").hidden = state.zoom === state.root));
  watch(["isDark", "quantity"], () => {
    const entries = legend().map(([label, colour]) => element("li", "", swatch(colour), label));
    byId("legend").replaceChildren(...entries);
  });
}
