// The profile, as views/page_data.c writes it, unpacked. Nothing here changes afterwards.

/**
 * @typedef {object} Data
 * @property {Summary[]} summaries One, or a diff's before and after.
 * @property {Stretch} [extent] Missing if the samples have no times.
 * @property {{name: string, tid: number, pid: number, samples: string}[]} lanes The threads, or the
 *   sides of a diff. Each sample is packed as its stack, the time since the last, and its weight.
 * @property {number[]} weights For each, its ns and how many samples it stands for.
 * @property {string} stacks Each is packed as how far back its caller is, and its site.
 * @property {string} sites Each is packed as its function, file, line, and whether it is inlined.
 * @property {[name: string, shortName: string, module: string, kind: Kind][]} functions
 * @property {{path: string, isNewer: boolean, lines: Record<number, string>}[]} files
 * @property {Record<number, {total: number, self: number}>} [noise] By function, in a diff.
 *
 * @typedef {object} Summary
 * @property {string} title
 * @property {string} source
 * @property {string} clock
 * @property {string} ended
 * @property {string} elapsed
 * @property {number} files
 * @property {number} cutSamples
 * @property {number} keptPercent What passed the filters on the command line.
 * @property {boolean} hasBareCounts Then times mean nothing.
 * @property {string[]} notes
 * @property {string[]} warnings
 *
 * @typedef {{from: number, to: number}} Stretch In microseconds from the profile's start.
 * @typedef {"native" | "unnamed" | "jit" | "kernel" | "waiting" | "marker"} Kind
 */

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
const isDiff = data.noise !== undefined;
const hasBareCounts = data.summaries.some((summary) => summary.hasBareCounts);

/**
 * The counterpart of views/page_numbers.c, for rows of `width` numbers. Gives the columns.
 * @param {string} text
 * @param {number} width
 */
function unpack(text, width) {
  const first = "?".charCodeAt(0);
  const base = 32;
  let count = 0;
  for (let at = 0; at < text.length; at++) count += Number(text.charCodeAt(at) < first + base);

  const columns = Array.from({ length: width }, () => new Float64Array(count / width));
  for (let index = 0, at = 0; index < count; index++) {
    let value = 0;
    for (let digit = base, scale = 1; digit >= base; scale *= base) {
      digit = text.charCodeAt(at++) - first;
      value += (digit % base) * scale;
    }
    columns[index % width][Math.floor(index / width)] = value;
  }
  return columns;
}

/** Function 0 stands for the whole profile. */
const functions = data.functions.map(([name, shortName, module, kind]) => ({
  name,
  shortName: shortName || name,
  module,
  kind,
}));

/** A site is a line of a function. */
const sites = (() => {
  const [func, file, line, isInlined] = unpack(data.sites, 4).map((all) => new Uint32Array(all));
  return { func, file, line, isInlined };
})();

/**
 * The tree of stacks, numbered depth first: those under a stack follow it, up to its `end`.
 * Stack 0 is the root. `renumbered` translates the ids in the data.
 */
const stacks = (() => {
  const [distance, siteOf] = unpack(data.stacks, 2);
  const count = distance.length;
  const size = new Int32Array(count).fill(1);
  for (let id = count - 1; id > 0; id--) size[id - distance[id]] += size[id];

  const [renumbered, caller, site, func, end] = [0, 0, 0, 0, 0].map(() => new Int32Array(count));
  const isWaiting = new Uint8Array(count);
  end[0] = 1;
  for (let id = 1; id < count; id++) {
    // Until all are placed, `end` is where a stack's next callee goes.
    const outer = renumbered[id - distance[id]];
    const stack = (renumbered[id] = end[outer]);
    end[outer] += size[id];
    end[stack] = stack + 1;
    caller[stack] = outer;
    site[stack] = siteOf[id];
    func[stack] = sites.func[site[stack]];
    isWaiting[stack] = isWaiting[outer] | Number(functions[func[stack]].kind === "waiting");
  }
  return { count, renumbered, caller, site, func, end, isWaiting };
})();

/** A thread's samples, in order of time. A sample's `time` is when its `ns` ended. */
class Lane {
  /** @param {Data["lanes"][0]} packed */
  constructor({ name, tid, pid, samples }) {
    const [stack, time, weight] = unpack(samples, 3);
    this.name = name;
    this.tid = tid;
    this.pid = pid;
    this.stack = new Int32Array(stack.length);
    this.time = time;
    this.ns = new Float64Array(stack.length);
    this.count = new Float64Array(stack.length);
    this.total = new Amount();
    for (let i = 0; i < stack.length; i++) {
      this.stack[i] = stacks.renumbered[stack[i]];
      if (i > 0) time[i] += time[i - 1];
      this.total.ns += this.ns[i] = data.weights[2 * weight[i]];
      this.total.samples += this.count[i] = data.weights[2 * weight[i] + 1];
      if (stacks.isWaiting[this.stack[i]]) this.total.waiting += this.ns[i];
    }
  }
}

const lanes = data.lanes.map((packed) => new Lane(packed));
const hasWaiting = lanes.some((lane) => lane.total.waiting > 0);

/**
 * A flag for each stack: whether it has a function that passes the test.
 * @param {(func: number) => boolean} test
 */
function stacksThrough(test) {
  const flags = new Uint8Array(stacks.count);
  for (let stack = 1; stack < stacks.count; stack++) {
    if (!test(stacks.func[stack])) continue;
    flags.fill(1, stack, stacks.end[stack]);
    stack = stacks.end[stack] - 1;
  }
  return flags;
}
