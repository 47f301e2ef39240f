// What colours mean. A hue is a module or a kind of code, and a faint one is inlined. In a diff,
// red grew and blue shrank, and noise has no colour.

const MODULE_HUES = [36, 208, 172, 262, 62, 330];
const GREW_HUE = 4;
const SHRANK_HUE = 216;
/** A real change gets the full colour from this part of a run, and never less than the least. */
const FULL_CHANGE = 0.2;
const LEAST_STRENGTH = 0.3;

/** @type {Record<"kernel" | "waiting" | "marker", Family>} */
const KIND_FAMILIES = {
  kernel: { label: "kernel", hue: 6, saturation: 85 },
  waiting: { label: "off-CPU", hue: 215, saturation: 16 },
  marker: { label: "", hue: 0, saturation: 0 },
};
/** @type {Family} */
const JIT_CODE = { label: "JIT", hue: 140, saturation: 45 };
/** A runtime's code that is in no package, by module. @type {Map<string, Family>} */
const RUNTIME_FAMILIES = new Map([
  ["[python]", { label: "Python", hue: 115, saturation: 50 }],
  ["[jvm]", { label: "Java", hue: 95, saturation: 50 }],
  ["[jit]", JIT_CODE],
]);
/** @type {Family} */
const OTHER_MODULES = { label: "other", hue: 30, saturation: 24 };

/** @param {FunctionFacts} func */
function fixedFamilyOf({ kind, module }) {
  if (kind === "kernel" || kind === "waiting" || kind === "marker") return KIND_FAMILIES[kind];
  return kind === "jit" && !module ? JIT_CODE : RUNTIME_FAMILIES.get(module);
}

/** By function. The modules that take the most room in the graph get a hue of their own. */
const families = (() => {
  const fixed = functions.map(fixedFamilyOf);
  /** @type {Map<string, number>} */
  const sizes = new Map();
  for (const { key, total } of everything.byFunction) {
    const { module } = functions[key];
    if (!fixed[key]) sizes.set(module, (sizes.get(module) ?? 0) + total.value);
  }
  const bySize = [...sizes].sort((a, b) => b[1] - a[1]);
  // However many packages are larger, the user's own code has the first.
  const withOwnCode = new Set(functions.flatMap((func) => (func.isLibrary ? [] : func.module)));
  const own = bySize.filter(([module]) => module && withOwnCode.has(module)).slice(0, 1);
  const largest = [...new Set([...own, ...bySize])].slice(0, MODULE_HUES.length);
  // No two colours have one label, though a program may be called "kernel".
  const taken = new Set([OTHER_MODULES, ...fixed].map((family) => family?.label));
  const ofModule = new Map(
    largest.map(([module], rank) => {
      const names = [module.replace(/(\.cpython-.*)?\.so(\.\d+)*$/, ""), module];
      const label = module && (names.find((name) => !taken.has(name)) ?? `${module} (module)`);
      taken.add(label);
      return [module, { label, hue: MODULE_HUES[rank], saturation: rank ? 58 : 90 }];
    }),
  );
  return functions.map(({ module }, func) => fixed[func] ?? ofModule.get(module) ?? OTHER_MODULES);
})();

/**
 * @param {Omit<Family, "label">} family
 * @param {number} strength From 0, nearly the background, to 1.
 */
function shade({ hue, saturation }, strength = 0.8) {
  return state.isDark
    ? `hsl(${hue} ${saturation * 0.75}% ${18 + 24 * strength}%)`
    : `hsl(${hue} ${saturation}% ${93 - 28 * strength}%)`;
}

const INLINED_STRENGTH = 0.3;
const matchColour = () => shade({ hue: 310, saturation: 90 }, 0.85);
const mutedColour = (strength = 0.15) => shade({ hue: 220, saturation: 10 }, strength);

/** @param {number} change As a part of a run, or 0 for noise. */
function changeColour(change) {
  if (change === 0) return shade({ hue: 0, saturation: 0 }, 0.15);
  // In steps, since a canvas is slow to take a colour that it has not just seen.
  const size = Math.round(20 * Math.sqrt(Math.abs(change) / FULL_CHANGE)) / 20;
  const hue = change > 0 ? GREW_HUE : SHRANK_HUE;
  return shade({ hue, saturation: 85 }, clamp(size, LEAST_STRENGTH, 1));
}

/** @param {Call} call */
function callColour(call) {
  const { func, total, isInlined } = call;
  if (state.matches) return state.matches.has(func) ? matchColour() : mutedColour();
  if (isDiff) return changeColour(isRealCall(call) ? total.change / state.figures.whole.before : 0);
  if (func === 0) return mutedColour();
  // Neighbours of one family differ a little, so that the eye can tell them apart.
  const variation = (func % 4) * 0.07;
  const isFaint = isInlined || functions[func].name.endsWith("_[i]");
  return shade(families[func], isFaint ? INLINED_STRENGTH : 0.68 + variation);
}

/** @returns {[label: string, colour: string][]} */
function legend() {
  if (isDiff) {
    const [more, less] =
      metric.isClock || metric.isSamples ? ["slower", "faster"] : ["more", "less"];
    return [
      [state.quantity === "time" ? more : "share grew", changeColour(1)],
      ["within noise", changeColour(0)],
      [state.quantity === "time" ? less : "share shrank", changeColour(-1)],
    ];
  }
  const hues = [...[...RUNTIME_FAMILIES.values()].map(({ hue }) => hue), ...MODULE_HUES];
  const rank = (/** @type {Family} */ { hue }) => hues.indexOf(hue) >>> 0;
  const used = [...new Set(families.filter((_, func) => !state.stacks.isHidden[func]))]
    .filter(({ label }) => label)
    .sort((a, b) => rank(a) - rank(b));
  /** @type {[string, string][]} */
  const entries = used.map((family) => [family.label, shade(family)]);
  if (used.length > 0 && sites.isInlined.includes(1)) {
    entries.push(["inlined (faint)", shade(used[0], INLINED_STRENGTH)]);
  }
  return entries;
}

/** @param {string} name One of the variables in theme.css. */
function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}
