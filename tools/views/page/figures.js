// Sums of the samples that pass the page's filters.

/**
 * @typedef {object} Filters
 * @property {Stretch | null} range
 * @property {Set<Lane>} picked None means all.
 * @property {"all" | "running" | "waiting"} activity
 * @property {number} side In a diff, the lane that gives the sizes.
 *
 * @typedef {{key: number, self: Amount, total: Amount}} Sum
 */

class Figures {
  /** @param {Filters} filters */
  constructor(filters) {
    /** By stack. */
    this.self = new Amounts(stacks.count);
    if (isDiff) {
      this.addSide(lanes[0], this.self.before);
      this.addSide(lanes[1], this.self.after);
      this.addLane(lanes[filters.side], filters);
    } else {
      for (const lane of filters.picked.size ? filters.picked : lanes) this.addLane(lane, filters);
    }
    this.total = this.self.summedUp(stacks.caller);
    this.whole = this.total.addTo(0, new Amount());
    this.byFunction = this.sumBy((stack) => stacks.func[stack]);
  }

  /**
   * @param {Lane} lane
   * @param {Float64Array} percentages
   */
  addSide(lane, percentages) {
    lane.stack.forEach((stack, i) => (percentages[stack] += (100 * lane.ns[i]) / lane.total.ns));
  }

  /**
   * As with --from and --to, a wait is cut to the range, and any other sample is in or out.
   * @param {Lane} lane
   * @param {Filters} filters
   */
  addLane(lane, { range, activity }) {
    const { from, to } = range ?? { from: -Infinity, to: Infinity };
    const unwanted = { all: -1, running: 1, waiting: 0 }[activity];
    const { ns: sumNs, samples, squares, waiting } = this.self;

    for (let i = 0; i < lane.stack.length; i++) {
      const stack = lane.stack[i];
      const time = lane.time[i];
      const isWaiting = stacks.isWaiting[stack];
      let ns = lane.ns[i];
      let count = lane.count[i];
      if (isWaiting === unwanted || time < from || (time > to && !isWaiting)) continue;
      if (isWaiting && range) {
        const end = Math.min(time, to);
        ns = Math.min(ns - (time - end) * 1e3, (end - from) * 1e3);
        if (ns <= 0) continue;
        count = Math.max(1, Math.round((count * ns) / lane.ns[i]));
      }
      sumNs[stack] += ns;
      samples[stack] += count;
      if (count > 0) squares[stack] += (ns * ns) / count;
      if (isWaiting) waiting[stack] += ns;
    }
  }

  /**
   * Sums the frames that have the same key. A sample counts once in a total, however many of its
   * frames have that key.
   * @param {(stack: number) => number} keyOf The key of a stack's innermost frame, or 0 for none.
   * @returns {Sum[]}
   */
  sumBy(keyOf) {
    /** @type {Map<number, Sum & {countedUntil: number}>} */
    const sums = new Map();
    for (let stack = 1; stack < stacks.count; stack++) {
      if (this.total.isEmpty(stack)) {
        stack = stacks.end[stack] - 1;
        continue;
      }
      const key = keyOf(stack);
      if (key === 0) continue;
      let sum = sums.get(key);
      if (!sum)
        sums.set(key, (sum = { key, self: new Amount(), total: new Amount(), countedUntil: 0 }));
      this.self.addTo(stack, sum.self);
      if (stack < sum.countedUntil) continue;
      this.total.addTo(stack, sum.total);
      sum.countedUntil = stacks.end[stack];
    }
    return [...sums.values()];
  }
}
