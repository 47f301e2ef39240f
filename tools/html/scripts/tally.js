// The one pass over the samples: those that the filters keep, summed by stack, lane and labels.

class Tally {
  byRecordedStack = new Amounts(recorded.count);
  /** Whether or not the lane is picked. */
  byLane = new Amounts(lanes.length);
  /** Whether or not the labels are picked. */
  byLabelSet = new Amounts(data.labelSets.length);
  /** As in an Amount, of all that the filters keep. */
  inStep = 0;

  /** @param {Filters} filters */
  constructor(filters) {
    const { picked, range, activity, side, quantity } = filters;
    const [lanePasses, setPasses] = [lanesPassing(picked), labelSetsPassing(picked)];
    const takesWholeLanes = !range && activity === "all" && labelKeys.length === 0;

    for (const lane of lanes) {
      if (lane.isOutlier && quantity === "time") continue;
      if (isDiff) this.#addToSide(lane, quantity);
      if (isDiff && lane.side !== side) continue;
      if (takesWholeLanes) this.#addWhole(lane, lanePasses[lane.id]);
      else this.#addPart(lane, filters, lanePasses[lane.id], setPasses);
    }
    for (const amounts of [this.byRecordedStack, this.byLane, this.byLabelSet]) amounts.close();
  }

  /**
   * @param {Lane} lane
   * @param {Quantity} quantity
   */
  #addToSide({ side, stack, value }, quantity) {
    const unit =
      quantity === "time" ? (data.diff?.sides[side].runs ?? 1) : sideTotals[side].value / 100;
    for (let i = 0; i < stack.length; i++)
      this.byRecordedStack.addToSide(stack[i], side, value[i] / unit);
  }

  /**
   * @param {Lane} lane
   * @param {number} isPicked
   */
  #addWhole({ id, total, stack, value, count, variance }, isPicked) {
    const { byRecordedStack } = this;

    this.byLane.addSample(id, total.running, total.samples, 0);
    this.byLane.addSample(id, total.waiting, 0, 1);
    this.inStep += isPicked * total.inStep;
    for (let i = 0, end = isPicked ? stack.length : 0; i < end; i++)
      byRecordedStack.addSample(
        stack[i],
        value[i],
        count[i],
        isWaitingStack[stack[i]],
        variance[i],
      );
  }

  /**
   * As with --from and --to, a wait is cut to the range, and any other sample is in or out.
   * @param {Lane} lane
   * @param {Filters} filters
   * @param {number} isPicked
   * @param {Uint8Array} setPasses
   */
  #addPart(lane, { range, activity }, isPicked, setPasses) {
    const { from, to } = range ?? { from: -Infinity, to: Infinity };
    const unwanted = { all: -1, running: 1, waiting: 0 }[activity];
    const { byRecordedStack, byLane, byLabelSet } = this;
    const hasLabels = labelKeys.length > 0;

    for (let i = 0; i < lane.stack.length; i++) {
      const time = lane.time[i];
      const isWaiting = isWaitingStack[lane.stack[i]];
      let value = lane.value[i];
      let count = lane.count[i];
      if (isWaiting === unwanted || time < from || (time > to && !isWaiting)) continue;
      if (isWaiting && range) {
        const end = Math.min(time, to);
        value = Math.round(Math.min(value - (time - end) * 1e3, (end - from) * 1e3));
        if (value <= 0) continue;
        count = Math.max(1, Math.round((count * value) / lane.value[i]));
      }
      if (isPicked && hasLabels) byLabelSet.addSample(lane.labels[i], value, count, isWaiting);
      if (!setPasses[lane.labels[i]]) continue;
      byLane.addSample(lane.id, value, count, isWaiting);
      if (!isPicked) continue;
      byRecordedStack.addSample(lane.stack[i], value, count, isWaiting, lane.variance[i]);
      this.inStep += lane.isInStep[i] * value;
    }
  }
}
