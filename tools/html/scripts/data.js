// The profile, as html/page_data.c writes it, unpacked. Nothing here changes afterwards.

/** What breaks a line, cannot be seen, or reorders the text around it. */
const CONTROLS = /[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

/** @param {string} text */
function spellOutControls(text) {
  return text.replace(CONTROLS, (control) =>
    "\t\n\r".includes(control) ? " " : `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/**
 * Makes all the texts in some JSON safe to show. JSON.parse's reviver would be much slower.
 * @param {any} value
 */
function tamed(value) {
  if (typeof value === "string") return spellOutControls(value);
  if (Array.isArray(value)) value.forEach((item, index) => (value[index] = tamed(item)));
  else if (typeof value === "object") for (const key in value) value[key] = tamed(value[key]);
  return value;
}

/** @type {Data} */
const data = tamed(JSON.parse(byId("data").textContent ?? ""));
const isDiff = data.diff !== undefined;
/** Sides whose metrics differ are compared by shares, and have only their samples in common. */
const metric = data.summaries.reduce(
  (first, { metric }) => (first.unit === metric.unit ? first : { ...first, isSamples: true }),
  data.summaries[0].metric,
);
const metricTitle = metric.heading[0].toUpperCase() + metric.heading.slice(1);

/**
 * The counterpart of html/page_numbers.c, for rows of `width` numbers. Gives the columns.
 * @param {string} text
 * @param {number} width
 */
function unpack(text, width) {
  const first = "?".charCodeAt(0);
  const base = 32;
  let count = 0;
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) < first + base) count++;

  const columns = Array.from({ length: width }, () => new Float64Array(count / width));
  for (let row = 0, at = 0; at < text.length; row++) {
    for (let column = 0; column < width; column++) {
      let value = 0;
      for (let digit = base, scale = 1; digit >= base; scale *= base) {
        digit = text.charCodeAt(at++) - first;
        value += (digit % base) * scale;
      }
      columns[column][row] = value;
    }
  }
  return columns;
}

/** As in html/page_code.c. */
const TRAITS = { library: 1, state: 2, suffix: 4 };

/** @param {PackedFunction} packed */
function unpackFunction([name, shownName, module, kind, shortName, traits, binary]) {
  return {
    name,
    /** As short as tells it from all the others. */
    shownName: shownName || name,
    /** Without return type, template arguments and parameters. */
    shortName: shortName || shownName || name,
    /** Its package, or else its binary. */
    module,
    binary: binary ?? module,
    kind,
    /** What --own-code hides. */
    isLibrary: (traits & TRAITS.library) !== 0,
    /** Whether a dot or a space in its short name may start a clone's suffix or a remark. */
    mayHaveSuffix: (traits & TRAITS.suffix) !== 0,
    /** A marker that says what the thread was doing. */
    isState: (traits & TRAITS.state) !== 0,
  };
}

/** Function 0 stands for the whole profile. */
const functions = data.functions.map(unpackFunction);

/** A site is a line of a function. */
const sites = (() => {
  const [func, file, line, isInlined] = unpack(data.sites, 4).map((all) => new Uint32Array(all));
  return { func, file, line, isInlined };
})();

/** The tree of stacks with nothing hidden. */
const recorded = (() => {
  const [distance, site] = unpack(data.stacks, 2).map((all) => new Int32Array(all));
  const caller = distance.map((back, stack) => stack - back);
  return new Stacks({ caller, site }, new Uint8Array(functions.length));
})();

/** By recorded stack. */
const isWaitingStack = new Uint8Array(recorded.count);
for (const stack of recorded.entriesTo((func) => functions[func].kind === "waiting"))
  isWaitingStack.fill(1, stack, recorded.end[stack]);

/** Samples of recorded stacks, in order of time. A sample's `time` is when it ended. */
class Lane {
  /**
   * @param {PackedLane} packed
   * @param {number} id
   */
  constructor(packed, id) {
    const [stack, time, weight] = unpack(packed.samples, 3);
    this.id = id;
    this.name = packed.name ?? "";
    this.tid = packed.tid ?? 0;
    this.process = packed.process ?? 0;
    this.side = packed.side ?? 0;
    this.isOutlier = packed.isOutlier ?? false;
    this.stack = new Int32Array(stack.length);
    this.time = time;
    this.value = new Float64Array(stack.length);
    this.count = new Float64Array(stack.length);
    this.isInStep = new Uint8Array(stack.length);
    this.variance = new Float32Array(stack.length);
    this.labels = new Int32Array(stack.length);
    if (packed.labels) this.labels.set(unpack(packed.labels, 1)[0]);
    this.total = new Amount();
    for (let i = 0; i < stack.length; i++) {
      this.stack[i] = recorded.placeOf[stack[i]];
      if (i > 0) time[i] += time[i - 1];
      this.total.value += this.value[i] = data.weights[4 * weight[i]];
      this.total.samples += this.count[i] = data.weights[4 * weight[i] + 1];
      this.isInStep[i] = data.weights[4 * weight[i] + 2];
      this.variance[i] = data.weights[4 * weight[i] + 3];
      this.total.inStep += this.isInStep[i] * this.value[i];
      if (isWaitingStack[this.stack[i]]) this.total.waiting += this.value[i];
    }
  }
}

const lanes = data.lanes.map((packed, id) => new Lane(packed, id));
const hasWaiting = lanes.some((lane) => lane.total.waiting > 0);

/** For each side of a diff, or for the one profile, all that it has. */
const sideTotals = data.summaries.map((_, side) =>
  lanes.reduce((sum, lane) => (lane.side === side ? sum.add(lane.total) : sum), new Amount()),
);
