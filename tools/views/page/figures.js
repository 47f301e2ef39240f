// Sums of the samples that pass the page's filters.

class Figures {
  /** @param {Filters} filters */
  constructor(filters) {
    const { stacks, picked, side, quantity } = filters;
    const [lanePasses, setPasses] = [lanesPassing(picked), labelSetsPassing(picked)];

    this.stacks = stacks;
    /** By stack. */
    this.self = new Amounts(stacks.count);
    /** Whether or not the lane is picked. */
    this.byLane = new Amounts(lanes.length);
    /** Whether or not the labels are picked. */
    this.byLabelSet = new Amounts(data.labelSets.length);
    for (const lane of lanes) {
      if (lane.isOutlier && quantity === "time") continue;
      if (isDiff) this.#addToSide(lane, quantity);
      if (!isDiff || lane.side === side)
        this.#addLane(lane, filters, lanePasses[lane.id], setPasses);
    }
    this.total = this.self.summedUp(stacks.caller);
    this.whole = this.total.addTo(0, new Amount());
    this.byFunction = this.sumBy((stack) => stacks.func[stack]);
    this.ofFunction = new Map(this.byFunction.map((sum) => [sum.key, sum]));
  }

  /**
   * @param {Lane} lane
   * @param {Quantity} quantity
   */
  #addToSide({ side, stack, ns }, quantity) {
    const unit =
      quantity === "time" ? (data.diff?.sides[side].runs ?? 1) : sideTotals[side].ns / 100;
    for (let i = 0; i < stack.length; i++)
      this.self.addToSide(this.stacks.ofRecorded[stack[i]], side, ns[i] / unit);
  }

  /**
   * As with --from and --to, a wait is cut to the range, and any other sample is in or out.
   * @param {Lane} lane
   * @param {Filters} filters
   * @param {number} isPicked
   * @param {Uint8Array} setPasses
   */
  #addLane(lane, { range, activity }, isPicked, setPasses) {
    const { from, to } = range ?? { from: -Infinity, to: Infinity };
    const unwanted = { all: -1, running: 1, waiting: 0 }[activity];
    const { self, byLane, byLabelSet } = this;
    const { ofRecorded } = this.stacks;
    const hasLabels = labelKeys.length > 0;

    for (let i = 0; i < lane.stack.length; i++) {
      const time = lane.time[i];
      const isWaiting = recorded.isWaiting[lane.stack[i]];
      let ns = lane.ns[i];
      let count = lane.count[i];
      if (isWaiting === unwanted || time < from || (time > to && !isWaiting)) continue;
      if (isWaiting && range) {
        const end = Math.min(time, to);
        ns = Math.min(ns - (time - end) * 1e3, (end - from) * 1e3);
        if (ns <= 0) continue;
        count = Math.max(1, Math.round((count * ns) / lane.ns[i]));
      }
      if (isPicked && hasLabels) byLabelSet.addSample(lane.labels[i], ns, count, isWaiting);
      if (!setPasses[lane.labels[i]]) continue;
      byLane.addSample(lane.id, ns, count, isWaiting);
      if (isPicked) self.addSample(ofRecorded[lane.stack[i]], ns, count, isWaiting);
    }
  }

  /**
   * Sums the frames that have the same key. A sample counts once in a total, however many of its
   * frames have that key.
   * @param {(stack: number) => number} keyOf The key of a stack's innermost frame, or 0 for none.
   * @param {number[]} roots Only the stacks from these down are looked at, callers first.
   * @returns {Sum[]}
   */
  sumBy(keyOf, roots = [0]) {
    const { end } = this.stacks;
    /** @type {Map<number, Sum & {countedUntil: number}>} */
    const sums = new Map();
    for (const root of roots) {
      for (let stack = root; stack < end[root]; stack++) {
        if (this.total.sizeOf(stack) === 0) {
          stack = end[stack] - 1;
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
        sum.countedUntil = end[stack];
      }
    }
    return [...sums.values()];
  }

  /**
   * As in `report --callers` and `--callees`, each sample counts for one neighbour: the caller of the
   * function's innermost call, and the callee of its outermost. A call to itself is neither.
   * @param {number} func
   * @returns {Record<"callers" | "callees", {key: number, amount: Amount}[]>}
   */
  neighboursOf(func) {
    const { caller, count, func: funcOf } = this.stacks;
    const entries = this.stacks.entriesTo((candidate) => candidate === func);
    const [callerOf, calleeOf] = [new Int32Array(count), new Int32Array(count)];
    const callers = this.sumBy((stack) => {
      const outer = caller[stack];
      const isEntered = funcOf[stack] === func && funcOf[outer] !== func;
      return (callerOf[stack] = isEntered ? funcOf[outer] : callerOf[outer]);
    }, entries);
    const callees = this.sumBy((stack) => {
      const own = funcOf[stack] === func ? 0 : funcOf[stack];
      return (calleeOf[stack] = calleeOf[caller[stack]] || own);
    }, entries);
    const amounts = (/** @type {Sum[]} */ sums) =>
      sums.map(({ key, self }) => ({ key, amount: self }));
    return { callers: amounts(callers), callees: amounts(callees) };
  }
}
