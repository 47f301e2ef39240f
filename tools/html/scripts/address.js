// The view lives in the address's fragment, so that reload, Back, Forward and a copied link work:
// #search=parse&tab=tree&zoom=main;run. It goes by names, which outlast the page they came from.

/**
 * @template {keyof View} Key
 * @param {Key} key
 * @param {Record<string, View[Key]>} values By word.
 * @returns {Field}
 */
function choiceField(key, values) {
  return {
    read: (word, view) =>
      Object.hasOwn(values, word) && Object.assign(view, { [key]: values[word] }),
    write: () =>
      Object.keys(values)
        .filter((word) => values[word] === state[key] && state[key] !== FIRST_VIEW[key])
        .slice(0, 1),
  };
}

/** @type {(key: "search" | "sort" | "from" | "to", isValid?: (word: string) => boolean) => Field} */
const textField = (key, isValid = () => true) => ({
  isText: true,
  read: (word, view) => isValid(word) && Object.assign(view, { [key]: word.trim() }),
  write: () => (state[key] ? [state[key]] : []),
});

/** @type {(kind: GroupKind) => Field} */
const groupField = (kind) => ({
  read(word, view) {
    const fits = shellPattern(word);
    const candidates = groups.filter((group) => group.kind === kind);
    const exact = candidates.filter((group) => group.word === word);
    const meant = exact.length
      ? exact
      : candidates.filter(
          ({ name, number }) => `${number}` === word || name === word || fits(name),
        );
    view.picked = view.picked.concat(meant);
    return meant.length > 0;
  },
  write: () =>
    coveringGroups(state.picked).flatMap((group) => (group.kind === kind ? [group.word] : [])),
});

const functionsByShownName = new Map(functions.map(({ shownName }, func) => [shownName, func]));

/**
 * Of several that the word may mean, the hottest; of none, 0.
 * @param {string} word
 */
function functionMeant(word) {
  const size = (/** @type {number} */ func) => everything.ofFunction.get(func)?.total.value ?? 0;
  return (
    functionsByShownName.get(word) ||
    (functionsNamed(word.trim()).sort((a, b) => size(b) - size(a))[0] ?? 0)
  );
}

/** @type {(key: "zoomPath" | "chosenPath" | "hideFunctions") => Field} */
const functionsField = (key) => ({
  read(word, view) {
    const func = functionMeant(word);
    return func && (view[key] = [...view[key], func]);
  },
  write: () => state[key].map((func) => functions[func].shownName),
});

/** @type {Record<string, Field>} */
const DIFF_FIELDS = {
  side: choiceField("side", { before: 0, after: 1 }),
  by: choiceField("quantity", Object.fromEntries(data.diff?.quantities.map((q) => [q, q]) ?? [])),
};

/** @type {Record<string, Field>} */
const FILTER_FIELDS = {
  from: textField("from"),
  to: textField("to"),
  program: groupField("program"),
  process: groupField("process"),
  thread: groupField("thread"),
  label: groupField("label"),
  samples: choiceField("activity", {
    all: "all",
    running: "running",
    ...(hasWaiting && { waiting: "waiting" }),
  }),
  "own-code": choiceField("isOwnCode", { "": true, 1: true, 0: false }),
  hide: { read: (word, view) => (view.hide = [...view.hide, word]), write: () => state.hide },
  "hide-function": functionsField("hideFunctions"),
  "hide-module": {
    read: (word, view) =>
      word &&
      functions.some(({ module }) => module === word) &&
      (view.hideModules = [...view.hideModules, word]),
    write: () => state.hideModules,
  },
  timeline: choiceField("isTimelineFolded", { unfolded: false, folded: true }),
};

/** @type {Record<string, Field>} */
const FIELDS = {
  search: textField("search"),
  tab: choiceField("table", { functions: "functions", tree: "tree" }),
  sort: textField("sort", (word) => sortColumnMeant(functionColumns(), word) !== undefined),
  direction: choiceField("isInverted", { "top-down": false, inverted: true }),
  ...(isDiff ? DIFF_FIELDS : FILTER_FIELDS),
  select: {
    isText: true,
    read: (word, view) => (view.chosen = functionMeant(word)),
    write: () =>
      state.chosen && state.chosenPath.length === 0 ? [functions[state.chosen].shownName] : [],
  },
  call: functionsField("chosenPath"),
  zoom: functionsField("zoomPath"),
  warnings: choiceField("areWarningsFolded", { unfolded: false, folded: true }),
};

/** @type {(word: string) => string} Brackets stay escaped: they end a link in many a message. */
const escaped = (word) =>
  encodeURIComponent(word)
    .replace(/%(3A|2F|3D)/g, decodeURIComponent)
    .replace(/[()*']/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

/** @param {string} word A person may have typed it, with a % that escapes nothing. */
function unescaped(word) {
  const bytes = (/** @type {string} */ run) =>
    Uint8Array.from(run.split("%").slice(1), (digits) => parseInt(digits, 16));
  return word.replace(/(%[\da-f]{2})+/gi, (run) => new TextDecoder().decode(bytes(run)));
}

function fragmentOfView() {
  const pairs = Object.entries(FIELDS).flatMap(([name, field]) => {
    const words = field.write().map(escaped);
    return words.length === 0 ? [] : [words[0] || words[1] ? `${name}=${words.join(";")}` : name];
  });
  return `#${pairs.join("&")}`;
}

const PATH_FIELDS = /** @type {const} */ ([
  ["zoom", "zoomPath"],
  ["call", "chosenPath"],
]);

function viewOfAddress() {
  const view = { ...FIRST_VIEW };
  const strayWords = [];
  for (const pair of location.hash.slice(1).split("&").filter(Boolean)) {
    const [name, value = ""] = pair.split(/=(.*)/s);
    const field = Object.hasOwn(FIELDS, name) ? FIELDS[name] : undefined;
    for (const word of field?.isText ? [value] : value.split(";")) {
      const text = spellOutControls(unescaped(word));
      if (!field?.read(text, view)) strayWords.push(`${name}=${text}`);
    }
  }
  for (const [name, key] of PATH_FIELDS) {
    if (isPathOfProfile(view[key], view.isInverted)) continue;
    strayWords.push(`${name}=${view[key].map((func) => functions[func].shownName).join(";")}`);
    view[key] = [];
  }
  view.chosen = view.chosenPath.at(-1) ?? view.chosen;
  return { ...view, picked: leavesOf(view.picked), strayWords };
}

/** Makes a step in the browser's history of each thing that the user does. */
class Address {
  /** The fragment of the view that the address stands for, however it is spelt there. */
  #written = "";
  #isReading = false;
  /** Browsers refuse to be told of a new address many times a second. */
  #isKeyHeld = false;
  /** A run of typing, or of moves with the keys, is one step. */
  #gesture = "";
  #lastGesture = "";

  constructor() {
    this.#read();
    addEventListener("hashchange", () => this.#read());
    addEventListener(
      "input",
      ({ target }) => (this.#gesture = target === byId("search") ? "typing" : ""),
      true,
    );
    addEventListener("pointerdown", () => (this.#gesture = ""), true);
    addEventListener("keydown", (event) => this.#onKey(event), true);
    addEventListener("keyup", (event) => this.#onKey(event), true);
    const keys = /** @type {(keyof View)[]} */ (Object.keys(FIRST_VIEW));
    watch([...keys, "isDragging"], () => this.#write());
  }

  /** @param {KeyboardEvent} event */
  #onKey({ key, repeat, type }) {
    this.#isKeyHeld = repeat;
    if (type === "keyup") this.#write();
    else this.#gesture = /^(Arrow|Page|Home$|End$)/.test(key) ? "moving" : "";
  }

  #read() {
    this.#isReading = true;
    update(viewOfAddress());
    this.#isReading = false;
    this.#written = fragmentOfView();
    this.#lastGesture = "";
  }

  #write() {
    if (this.#isReading || this.#isKeyHeld || state.isDragging) return;
    const fragment = fragmentOfView();
    if (fragment === this.#written) return;
    const goesOn = this.#gesture !== "" && this.#gesture === this.#lastGesture;
    const address = location.href.split("#")[0] + (this.#written = fragment);
    this.#lastGesture = this.#gesture;
    history[goesOn ? "replaceState" : "pushState"](null, "", address);
    update({ strayWords: [] });
  }
}
