// One row of the timeline: a group's name, command, ending and time, and the controls that pick it.

/** For each program, how many of its commands have each word. @type {Map<Group, Map<string, number>>} */
const wordCounts = new Map();

/** @param {Group} program */
function wordCountsOf(program) {
  const counts = wordCounts.get(program) ?? new Map();
  if (counts.size > 0) return counts;
  for (const { command } of program.processes)
    for (const word of new Set(command.split(" "))) counts.set(word, (counts.get(word) ?? 0) + 1);
  wordCounts.set(program, counts);
  return counts;
}

/**
 * The words of a command that tell it from the others of its program: a compiler's file, and not its
 * flags.
 * @param {Process} process
 * @param {Group} program
 */
function tellingWords({ command }, program) {
  const counts = wordCountsOf(program);
  const most = Math.max(1, program.children.length / 4);
  const words = command.split(" ").slice(1);
  const telling = words.map((word) => ((counts.get(word) ?? 0) <= most ? word : ""));
  if (!telling.some(Boolean)) return words.join(" ");
  return telling.flatMap((word, at) => word || (at === 0 || telling[at - 1] ? "…" : [])).join(" ");
}

/** @param {Group} group */
function remarkOn(group) {
  const { kind, children, process, parent } = group;
  if (process && parent) return tellingWords(process, parent);
  if (kind === "key") return counted(children.length, "value");
  return kind === "program" ? counted(children.length, "process") : "";
}

/** @param {Group} group */
function endingLabel({ process, processes }) {
  const failed = processes.filter(({ hasFailed }) => hasFailed).length;
  const words = process?.ended ?? (failed ? `${DIGITS.format(failed)} failed` : "");
  return Object.assign(element("span", `ending ${failed ? "failed" : "faint"}`, words), {
    title: words,
  });
}

class GroupRow {
  box = element("input");
  time = element("span", "time");
  waiting = element("span", "time waiting faint");

  /**
   * @param {Group} group
   * @param {number} depth
   * @param {Timeline} timeline
   */
  constructor(group, depth, timeline) {
    const { id, kind, name, number, process } = group;
    const isKey = kind === "key";
    const words = [
      element("span", "", name),
      faint(number ? ` ${number} ` : " "),
      faint(remarkOn(group)),
    ];

    this.group = group;
    this.timeline = timeline;
    this.leaves = leavesOf([group]);
    this.twist = button(`fold ${id}`, () => timeline.toggle(group));
    this.twist.className = rowsUnder(group).length > 0 ? "link twist" : "link twist unused";
    this.twist.ariaLabel = "Unfold";
    this.twist.style.setProperty("--level", `${depth}`);
    Object.assign(this.box, {
      type: "checkbox",
      hidden: isKey,
      onchange: () => this.addOrTakeOut(),
    });
    this.box.ariaLabel = `${kind} ${name} ${number || ""}`.trim();

    const title = button(
      `only ${id}`,
      () => (isKey ? timeline.toggle(group) : this.pickAlone()),
      ...words,
    );
    title.className = "link name";
    title.title = process?.command || this.box.ariaLabel;
    const who = element(
      "span",
      "who",
      this.twist,
      this.box,
      title,
      endingLabel(group),
      this.time,
      this.waiting,
    );
    this.element = element(
      "div",
      `lane ${kind}`,
      who,
      isKey ? element("div") : timeline.trackOf(group),
    );
  }

  /** What is picked apart from this row. Labels narrow within threads, and within each other. */
  get otherPicks() {
    const { kind, parent } = this.group;
    return state.picked.filter((leaf) =>
      kind === "label" ? leaf.parent !== parent : leaf.kind === "label",
    );
  }

  pickAlone() {
    const alone = leavesOf([...this.otherPicks, this.group]);
    update({ picked: areSame(alone, state.picked) ? this.otherPicks : alone });
  }

  addOrTakeOut() {
    const own = new Set(this.leaves);
    const others = state.picked.filter((leaf) => !own.has(leaf));
    update({ picked: this.box.checked ? leavesOf([...others, this.group]) : others });
  }

  /**
   * @param {Amount} amount
   * @param {Set<Group>} picked
   */
  refresh(amount, picked) {
    const { group, box, leaves } = this;
    const count = leaves.filter((leaf) => picked.has(leaf)).length;
    const isUnfolded = this.timeline.unfolded.has(group);
    const othersArePicked = group.kind !== "key" && this.otherPicks.length < picked.size;

    box.checked = count === leaves.length;
    box.indeterminate = count > 0 && !box.checked;
    this.element.classList.toggle("left-out", othersArePicked && count === 0);
    this.twist.ariaExpanded = String(isUnfolded);
    this.time.textContent = inMetricUnits(amount.running);
    this.time.title = withSamples(amount);
    this.waiting.textContent = hasWaiting ? `${inTimeUnits(amount.waiting)} waiting` : "";
  }
}
