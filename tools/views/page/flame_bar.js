// The controls and the legend above the flame graph.

function resetZoom() {
  update({ zoom: state.root });
}

function startFlameBar() {
  offerChoice("direction", "isInverted", { "Top down": false, Inverted: true });
  if (isDiff) offerChoice("side", "side", { "Widths before": 0, "Widths after": 1 });
  byId("reset-zoom").onclick = resetZoom;
  watch(["zoom"], () => (byId("reset-zoom").hidden = state.zoom === state.root));
  watch(["isDark"], () => {
    const entries = legend().map(([label, colour]) => element("li", "", swatch(colour), label));
    byId("legend").replaceChildren(...entries);
  });
}
