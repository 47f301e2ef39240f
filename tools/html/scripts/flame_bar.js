// The controls and the legend above the flame graph.

function resetZoom() {
  update({ zoomPath: [] });
}

/**
 * @template {"hide" | "hideFunctions" | "hideModules"} Key
 * @param {Key} key
 * @param {View[Key][0]} item
 */
function hideAlso(key, item) {
  if (item) update({ [key]: [...new Set([...state[key], item])] });
}

/** @param {"hide" | "hideFunctions" | "hideModules"} key */
function hiddenChips(key) {
  return state[key].map((item) => {
    const name = typeof item === "number" ? functions[item].shownName : item;
    const words = key === "hideModules" ? `module ${name}` : name;
    const showAgain = () => update({ [key]: state[key].filter((other) => other !== item) });
    const chip = button(`${key} ${item}`, showAgain, element("s", "", words), " ×");
    chip.title = chip.ariaLabel = `Show ${words} again`;
    return chip;
  });
}

function startHidingControls() {
  const [ownCode, input] = [inputById("own-code"), inputById("hide")];

  ownCode.onchange = () => update({ isOwnCode: ownCode.checked });
  input.onkeydown = ({ key }) => {
    if (key !== "Enter") return;
    hideAlso("hide", input.value.trim());
    input.value = "";
  };
  watch(["isOwnCode"], () => (ownCode.checked = state.isOwnCode));
  const keys = /** @type {const} */ (["hide", "hideFunctions", "hideModules"]);
  watch([...keys], () => byId("hidden").replaceChildren(...keys.flatMap(hiddenChips)));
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
  watch(["zoom", "zoomPath", "isZoomReached"], () => {
    const { shownName } = functions[state.zoomPath.at(-1) ?? 0];
    byId("reset-zoom").hidden = state.zoomPath.length === 0;
    byId("zoom-note").hidden = state.isZoomReached;
    byId("zoom-note").textContent = `The zoomed call of ${shownName} has no samples here`;
  });
  watch(["isDark", "quantity", "stacks"], () => {
    const entries = legend().map(([label, colour]) => element("li", "", swatch(colour), label));
    byId("legend").replaceChildren(...entries);
  });
}
