// An amount for each of many things, in one array: as objects they would be too slow to sum.

/** Where each member of an Amount is in a row. Only a diff's rows have the last two. */
const [VALUE, WAITING, SAMPLES, SQUARES, BEFORE, AFTER] = [0, 1, 2, 3, 4, 5];
const ROW_LENGTH = isDiff ? 6 : 4;

/** Things are added to first. Once it is closed, any run of them is summed in one step. */
class Amounts {
  /** @param {number} count */
  constructor(count) {
    this.cells = new Float64Array((count + 1) * ROW_LENGTH);
  }

  /**
   * @param {number} index
   * @param {number} value
   * @param {number} count How many samples it stands for.
   * @param {number} isWaiting
   * @param {number} variance As a fraction of what samples of time would have.
   */
  addSample(index, value, count, isWaiting, variance = 1) {
    const { cells } = this;
    const at = index * ROW_LENGTH;
    cells[at + VALUE] += value;
    cells[at + WAITING] += isWaiting * value;
    cells[at + SAMPLES] += count;
    if (count > 0) cells[at + SQUARES] += (variance * value * value) / count;
  }

  /**
   * @param {number} index
   * @param {number} side
   * @param {number} figure
   */
  addToSide(index, side, figure) {
    this.cells[index * ROW_LENGTH + BEFORE + side] += figure;
  }

  /** Makes each row the sum of itself and all that follow it. */
  close() {
    const { cells } = this;
    for (let at = cells.length - ROW_LENGTH - 1; at >= 0; at--) cells[at] += cells[at + ROW_LENGTH];
    return this;
  }

  /**
   * Closed amounts in which each thing has moved, and those that meet are summed.
   * @param {Int32Array} placeOf
   * @param {number} count
   */
  movedTo(placeOf, count) {
    const moved = new Amounts(count);
    const [from, to] = [this.cells, moved.cells];
    for (let index = 0, at = 0; at < from.length - ROW_LENGTH; index++, at += ROW_LENGTH) {
      if (this.sizeOf(index) === 0) continue;
      for (let member = 0, row = placeOf[index] * ROW_LENGTH; member < ROW_LENGTH; member++)
        to[row + member] += from[at + member] - from[at + ROW_LENGTH + member];
    }
    return moved.close();
  }

  /** @param {number} index */
  valueAt(index) {
    return this.cells[index * ROW_LENGTH + VALUE] - this.cells[(index + 1) * ROW_LENGTH + VALUE];
  }

  /** @param {number} first */
  sizeOf(first, end = first + 1) {
    const { cells } = this;
    const at = first * ROW_LENGTH;
    const past = end * ROW_LENGTH;
    if (!isDiff) return cells[at + VALUE] - cells[past + VALUE];
    return cells[at + BEFORE] - cells[past + BEFORE] + (cells[at + AFTER] - cells[past + AFTER]);
  }

  /**
   * @param {number} first
   * @param {Amount} sum
   */
  addTo(first, sum, end = first + 1) {
    const { cells } = this;
    const at = first * ROW_LENGTH;
    const past = end * ROW_LENGTH;
    sum.value += cells[at + VALUE] - cells[past + VALUE];
    sum.waiting += cells[at + WAITING] - cells[past + WAITING];
    sum.samples += cells[at + SAMPLES] - cells[past + SAMPLES];
    sum.squares += cells[at + SQUARES] - cells[past + SQUARES];
    if (!isDiff) return sum;
    sum.before += cells[at + BEFORE] - cells[past + BEFORE];
    sum.after += cells[at + AFTER] - cells[past + AFTER];
    return sum;
  }
}
