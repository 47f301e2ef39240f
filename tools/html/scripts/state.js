// What the user has chosen, and what follows from that. Views change the choices through update(),
// and follow both through watch().

/** @type {View} */
const FIRST_VIEW = {
  search: "",
  table: "functions",
  sort: "",
  chosen: 0,
  chosenPath: [],
  isInverted: false,
  zoomPath: [],
  from: "",
  to: "",
  picked: [],
  activity: "all",
  hide: [],
  hideFunctions: [],
  hideModules: [],
  isOwnCode: false,
  isTimelineFolded: false,
  areWarningsFolded: false,
  side: 1,
  quantity: data.diff?.quantities[0] ?? "time",
};

/** Before any filter on the page. */
const firstTally = new Tally({ ...FIRST_VIEW, range: null });
const everything = new Figures(firstTally, recorded);

/** @type {State} */
const state = (() => {
  const root = Call.root(everything, false);
  return {
    ...FIRST_VIEW,
    isDark: false,
    isDragging: false,
    strayWords: [],
    range: null,
    rangeProblem: "",
    unmatchedHides: [],
    stacks: recorded,
    tally: firstTally,
    figures: everything,
    root,
    zoom: root,
    isZoomReached: true,
    matches: null,
    selected: 0,
  };
})();

/** @type {{keys: (keyof State)[], render: () => void}[]} */
const watchers = [];

/**
 * Renders now, and whenever one of the keys changes.
 * @param {(keyof State)[]} keys
 * @param {() => void} render
 */
function watch(keys, render) {
  watchers.push({ keys, render });
  render();
}

/** @type {(a: unknown, b: unknown) => boolean} */
const areSame = (a, b) =>
  a === b ||
  (Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((x, i) => x === b[i]));

/** Until one is chosen: the function that was searched for, or else the hottest that is code. */
function foremostFunction() {
  const { figures, matches, search } = state;
  const candidates = figures.byFunction.filter(({ key }) => matches?.has(key) ?? true);
  const named = candidates.filter(({ key }) => {
    const { name, shownName, shortName } = functions[key];
    return search && [name, shownName, shortName].includes(search);
  });
  let best = { key: 0, weight: -1 };
  for (const sum of named.length > 0 ? named : candidates) {
    const weight = isDiff
      ? importanceOf(sum)
      : functions[sum.key].isState
        ? 0
        : sum.self.value + 1e-9 * sum.total.value;
    if (weight > best.weight) best = { key: sum.key, weight };
  }
  return best.key;
}

/** @param {(...keys: (keyof State)[]) => boolean} changed */
function drawConsequences(changed) {
  if (changed("from", "to")) Object.assign(state, rangeMeant(state));
  if (changed("hide", "hideFunctions", "hideModules", "isOwnCode")) {
    const { isHidden, unmatched } = hiddenFunctions(state);
    state.stacks = isHidden.includes(1) ? new Stacks(recorded, isHidden) : recorded;
    state.unmatchedHides = unmatched;
  }
  if (changed("range", "picked", "activity", "side", "quantity"))
    state.tally = hasFilters() || isDiff ? new Tally(state) : firstTally;
  if (changed("tally", "stacks")) {
    const isFirst = state.tally === firstTally && state.stacks === recorded;
    state.figures = isFirst ? everything : new Figures(state.tally, state.stacks);
  }
  if (changed("figures", "isInverted")) state.root = Call.root(state.figures, state.isInverted);
  if (changed("root", "zoomPath")) {
    const { call, isReached } = callMeant(state.root, state.zoomPath, (one) => one.total.value > 0);
    Object.assign(state, { zoom: call, isZoomReached: isReached });
  }
  if (changed("search")) state.matches = state.search ? functionsMatching(state.search) : null;
  if (changed("chosen", "figures", "matches") || !state.selected)
    state.selected = (!state.stacks.isHidden[state.chosen] && state.chosen) || foremostFunction();
}

/** @param {Partial<View & Passing>} change */
function update(change) {
  const old = { ...state };
  /** @type {(...keys: (keyof State)[]) => boolean} */
  const changed = (...keys) => keys.some((key) => !areSame(state[key], old[key]));

  Object.assign(state, change);
  if (changed("isInverted")) state.zoomPath = change.zoomPath ?? [];
  if (changed("isInverted", "chosen")) state.chosenPath = change.chosenPath ?? [];
  drawConsequences(changed);
  keepingFocus(() => {
    for (const { keys, render } of watchers) if (changed(...keys)) render();
  });
}

function hasFilters() {
  return state.range !== null || state.picked.length > 0 || state.activity !== "all";
}

/** @param {Call} call */
function chooseCall(call) {
  if (call.parent) update({ chosen: call.func, chosenPath: call.functionPath });
}

/** @param {Call} call */
function zoomTo(call) {
  update({ zoomPath: call.functionPath, chosen: call.func || state.chosen, chosenPath: [] });
}

/**
 * Fills an element with buttons that choose the value of a key.
 * @template {keyof View} Key
 * @param {string} id
 * @param {Key} key
 * @param {Record<string, View[Key]>} values By label.
 */
function offerChoice(id, key, values) {
  for (const [label, value] of Object.entries(values)) {
    const made = byId(id).appendChild(button(label, () => update({ [key]: value }), label));
    watch([key], () => made.setAttribute("aria-pressed", String(state[key] === value)));
  }
}

/**
 * Makes a button fold and unfold an element.
 * @param {string} id The button's.
 * @param {HTMLElement} folding
 * @param {"isTimelineFolded" | "areWarningsFolded"} key
 */
function offerFolding(id, folding, key) {
  byId(id).onclick = () => update({ [key]: !state[key] });
  watch([key], () => {
    byId(id).ariaExpanded = String(!state[key]);
    folding.classList.toggle("folded", state[key]);
  });
}
