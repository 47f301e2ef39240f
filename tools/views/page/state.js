// What the user has chosen. Views change it through update(), and follow it through watch().

/**
 * @typedef {object} Choices
 * @property {boolean} isInverted
 * @property {Call} root
 * @property {Call} zoom
 * @property {Figures} figures
 * @property {number} selected A function, or 0.
 * @property {Set<number> | null} matches The functions that the search found.
 * @property {"functions" | "tree"} table
 * @property {boolean} isDark
 *
 * @typedef {Filters & Choices} State
 */

/** @type {Filters} */
const NO_FILTERS = { range: null, picked: new Set(), activity: "all", side: 1 };

/** The figures before any filter on the page. */
const everything = new Figures(NO_FILTERS);

/** @type {State} */
const state = (() => {
  const root = Call.root(everything, false);
  return {
    ...NO_FILTERS,
    isInverted: false,
    root,
    zoom: root,
    figures: everything,
    selected: 0,
    matches: null,
    table: "functions",
    isDark: false,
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

/** @param {Partial<State>} change */
function update(change) {
  const old = { ...state };
  /** @type {(key: keyof State) => boolean} */
  const differs = (key) => state[key] !== old[key];

  Object.assign(state, change);
  if (differs("range") || differs("picked") || differs("activity") || differs("side")) {
    state.figures = new Figures(state);
  }
  if (differs("figures") || differs("isInverted")) {
    state.root = Call.root(state.figures, state.isInverted);
    state.zoom = state.root.counterpart(old.zoom);
  }
  for (const { keys, render } of watchers) if (keys.some(differs)) render();
}

/**
 * Fills an element with buttons that choose the value of a key.
 * @template {keyof State} Key
 * @param {string} id
 * @param {Key} key
 * @param {Record<string, State[Key]>} values By label.
 */
function offerChoice(id, key, values) {
  for (const [label, value] of Object.entries(values)) {
    const button = byId(id).appendChild(element("button", "", label));
    button.onclick = () => update({ [key]: value });
    watch([key], () => button.setAttribute("aria-pressed", String(state[key] === value)));
  }
}
