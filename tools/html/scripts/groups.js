// What samples can be narrowed to: programs, their processes and their threads, and the values of
// labels. A choice among them is a list of the leaves of these trees.

/** Parents come before their children. @type {Group[]} */
const groups = [];

class Group {
  /** @type {Group[]} */
  children = [];
  /** @type {Lane[]} */
  lanes = [];
  /** A pid or a tid, or 0. */
  number = 0;
  /** Of a label, its index in the data. */
  label = -1;
  /** @type {Process | undefined} */
  process;

  /**
   * @param {GroupKind} kind
   * @param {string} name
   * @param {Group} [parent]
   */
  constructor(kind, name, parent) {
    this.id = groups.push(this) - 1;
    this.kind = kind;
    this.name = name;
    /** What tells it from the others of its kind, in an address. */
    this.word = name;
    this.parent = parent;
    parent?.children.push(this);
  }

  /** @returns {Group[]} */
  get leaves() {
    return this.children.length > 0 ? this.children.flatMap((child) => child.leaves) : [this];
  }

  /** Itself, and the groups that it is in. @returns {Group[]} */
  get lineage() {
    return [this, ...(this.parent?.lineage ?? [])];
  }

  /** @returns {Process[]} */
  get processes() {
    return this.process ? [this.process] : this.children.flatMap((child) => child.processes);
  }
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 */
function groupedBy(items, keyOf) {
  /** @type {Map<string, Item[]>} */
  const found = new Map();
  for (const item of items) found.get(keyOf(item))?.push(item) ?? found.set(keyOf(item), [item]);
  return found;
}

const programs = (() => {
  /** @type {Group[]} */
  const processes = [];
  const byProgram = groupedBy([...data.processes.keys()], (id) => data.processes[id].program);
  const made = [...byProgram].map(([name, ids]) => {
    const program = new Group("program", name || "(none)");
    for (const id of ids) {
      const process = data.processes[id];
      processes[id] = new Group("process", process.name || program.name, program);
      Object.assign(processes[id], { process, number: process.pid });
    }
    return program;
  });
  for (const lane of isDiff ? [] : lanes) {
    const thread = new Group("thread", lane.name || "thread", processes[lane.process]);
    thread.number = lane.tid;
    for (const group of thread.lineage) group.lanes.push(lane);
  }
  // A number comes again after an exec, and in another run.
  const numbered = groups.filter(({ number }) => number);
  for (const group of numbered) group.word = String(group.number);
  for (const namesakes of groupedBy(groups, ({ kind, word }) => `${kind} ${word}`).values()) {
    if (namesakes.length > 1) namesakes.forEach((group, index) => (group.word += `.${index + 1}`));
  }
  return made;
})();

/** The group of each of the data's labels. @type {Group[]} */
const labelGroups = [];

const labelKeys = [...groupedBy([...data.labels.keys()], (id) => data.labels[id][0])].map(
  ([name, ids]) => {
    const key = Object.assign(new Group("key", name), { lanes });
    for (const label of ids) {
      labelGroups[label] = new Group("label", data.labels[label][1], key);
      Object.assign(labelGroups[label], { label, lanes, word: data.labels[label].join("=") });
    }
    return key;
  },
);

/** @type {(chosen: Group[]) => Group[]} In the one order that lets choices be compared. */
const leavesOf = (chosen) =>
  [...new Set(chosen.flatMap((group) => group.leaves))].sort((a, b) => a.id - b.id);

/**
 * The fewest groups that have just these leaves.
 * @param {Group[]} picked
 */
function coveringGroups(picked) {
  const whole = new Set(picked);
  for (let id = groups.length - 1; id >= 0; id--) {
    const { kind, children } = groups[id];
    if (kind !== "key" && children.length > 0 && children.every((child) => whole.has(child)))
      whole.add(groups[id]);
  }
  return [...whole].filter(({ parent }) => !parent || !whole.has(parent));
}

/**
 * A flag for each lane. With no thread or process picked, all pass.
 * @param {Group[]} picked
 */
function lanesPassing(picked) {
  const chosen = picked.filter(({ kind }) => kind !== "label");
  const flags = new Uint8Array(lanes.length).fill(Number(chosen.length === 0));
  for (const lane of chosen.flatMap((group) => group.lanes)) flags[lane.id] = 1;
  return flags;
}

/**
 * A flag for each set of labels. As with --label, it must have a picked value for each key.
 * @param {Group[]} picked
 */
function labelSetsPassing(picked) {
  const chosen = new Set(picked.filter(({ kind }) => kind === "label"));
  const keys = new Set([...chosen].map(({ parent }) => parent)).size;
  return Uint8Array.from(data.labelSets, (set) =>
    Number(set.filter((label) => chosen.has(labelGroups[label])).length === keys),
  );
}

/**
 * The time of each group under all the filters but the picks among its own kind, so that one which
 * is left out still says what it would add.
 * @param {Tally} tally
 * @param {Group[]} picked
 */
function groupAmounts({ byLane, byLabelSet }, picked) {
  const amounts = groups.map(() => new Amount());
  for (const key of labelKeys) {
    const passes = labelSetsPassing(picked.filter(({ parent }) => parent !== key));
    data.labelSets.forEach((set, id) => {
      const label = set.find((candidate) => labelGroups[candidate].parent === key);
      if (label !== undefined && passes[id]) byLabelSet.addTo(id, amounts[labelGroups[label].id]);
    });
  }
  for (let id = groups.length - 1; id >= 0; id--) {
    const { kind, parent, lanes: own } = groups[id];
    if (kind === "thread") byLane.addTo(own[0].id, amounts[id]);
    if (parent) amounts[parent.id].add(amounts[id]);
  }
  return amounts;
}
