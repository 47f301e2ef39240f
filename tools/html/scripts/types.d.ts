// The shapes that the scripts share. Only tsc reads this: it is not in the page.

// The profile, as html/page_data.c writes it ------------------------------------------------------

interface Data {
  /** One, or a diff's before and after. */
  summaries: Summary[];
  /** Missing if the samples have no times. */
  extent?: Extent;
  /** The most bytes in use in each of many equal steps of the extent. */
  heap?: number[];
  processes: Process[];
  lanes: PackedLane[];
  labels: [key: string, value: string][];
  /** The labels that occur together. Set 0 has none. */
  labelSets: number[][];
  /**
   * For each, its value, how many samples it stands for, 1 if it is in step with the tick, and its
   * variance as a fraction of what a sample of time would have.
   */
  weights: number[];
  /** Each is packed as how far back its caller is, and its site. */
  stacks: string;
  /** Each is packed as its function, file, line, and whether it is inlined. */
  sites: string;
  functions: PackedFunction[];
  files: SourceFile[];
  diff?: Diff;
}

interface Summary {
  title: string;
  /** Empty for another profiler's. */
  clock: string;
  elapsed: string;
  /** In words. */
  total: string;
  /** The totals of the other values that were recorded, in words. */
  others: string[];
  metric: Metric;
  /** Of the first process. */
  pid: number;
  ended: string;
  hasFailed: boolean;
  files: number;
  truncatedSamples: number;
  /** What passed the filters on the command line. */
  keptPercent: number;
  notes: string[];
  warnings: string[];
}

/** As in model/metric.h. */
interface Metric {
  unit: "nanoseconds" | "bytes" | "count";
  heading: string;
  isClock: boolean;
  isTime: boolean;
  isSamples: boolean;
  /** Of the blocks that were in use at one moment. */
  isHeld: boolean;
  /** As in model/amount.h. */
  grain: number;
}

/** One program in one process: an exec makes another, with the same pid. */
interface Process {
  pid: number;
  program: string;
  name: string;
  command: string;
  ended: string;
  hasFailed: boolean;
  /** Of those with its pid. */
  isLast: boolean;
  life?: Stretch;
}

/** A thread, or some of the runs on a side of a diff. */
interface PackedLane {
  /** Each is packed as its stack, the time since the last, and its weight. */
  samples: string;
  /** The set of each sample, if any has one. */
  labels?: string;
  name?: string;
  tid?: number;
  process?: number;
  side?: number;
  /** Such runs count in shares, but not in times. */
  isOutlier?: boolean;
}

/** A name is "" if it is the same as the one before it. */
type PackedFunction = [
  name: string,
  shownName: string,
  module: string,
  kind: Kind,
  shortName: string,
  traits: number,
  binary?: string,
];

type Kind = "native" | "unnamed" | "jit" | "kernel" | "waiting" | "marker";

interface SourceFile {
  /** As the profile names it. */
  path: string;
  /** Where its text was read, or "" if the page has none. */
  origin: string;
  /** Than the profile. */
  isNewer: boolean;
  lines: Record<number, string>;
}

/** In microseconds from the profile's start. */
type Stretch = { from: number; to: number };

/** The profile's end is past `to` if --to has cut it. */
type Extent = Stretch & { end: number };

/** As html/page_diff.c writes it. */
interface Diff {
  headline: string;
  /** 1 if it is surely or probably slower, -1 if faster, and else 0. */
  direction: number;
  remarks: string[];
  /** Those that can be compared, the one that was asked for first. */
  quantities: Quantity[];
  /** `runs` leaves out outliers. */
  sides: { name: string; runs: number; facts: string[] }[];
  /** The largest first. */
  causes: [func: number, measure: Measure][];
  /**
   * By function: whether it is unmatched, then the noise and whether the change is real, for the
   * total and self time and for the total and self share.
   */
  verdicts: Record<number, number[]>;
}

type Quantity = "time" | "share";

// Figures ------------------------------------------------------------------------------------------

interface Filters {
  range: Stretch | null;
  /** Leaves. None means all. */
  picked: Group[];
  activity: "all" | "running" | "waiting";
  /** In a diff, the one that gives the sizes. */
  side: number;
  /** What a diff compares. */
  quantity: Quantity;
}

type Measured = { self: Amount; total: Amount };
type Measure = keyof Measured;
type Sum = Measured & { key: number };
type FunctionFacts = (typeof functions)[0];
type GroupKind = "program" | "process" | "thread" | "key" | "label";

// The state ----------------------------------------------------------------------------------------

/** The choices that the address holds. */
interface View extends Omit<Filters, "range"> {
  search: string;
  table: "functions" | "tree";
  /** The title of a column, after "-" if its order is turned round. */
  sort: string;
  /** A function, or 0. */
  chosen: number;
  /** The functions that lead to the chosen call of it, if one call was chosen. */
  chosenPath: number[];
  isInverted: boolean;
  /** The functions that lead to the zoomed call. It outlasts filters that leave the call out. */
  zoomPath: number[];
  /** As typed. */
  from: string;
  to: string;
  /** Patterns, as for --hide. */
  hide: string[];
  /** Just these, whatever else has their names. */
  hideFunctions: number[];
  hideModules: string[];
  isOwnCode: boolean;
  isTimelineFolded: boolean;
  areWarningsFolded: boolean;
}

/** The choices that it does not. */
interface Passing {
  isDark: boolean;
  isDragging: boolean;
  /** What the address has that means nothing here. */
  strayWords: string[];
}

interface Consequences {
  range: Stretch | null;
  rangeProblem: string;
  unmatchedHides: string[];
  tally: Tally;
  stacks: Stacks;
  figures: Figures;
  root: Call;
  zoom: Call;
  /** If not, the zoomed call has no samples, and `zoom` is above it. */
  isZoomReached: boolean;
  /** The functions that the search found. */
  matches: Set<number> | null;
  /** The chosen function, or else the one that matters most. */
  selected: number;
}

type State = View & Passing & Consequences;

/** One name in the address. */
interface Field {
  /** Takes in a word. False if it means nothing. */
  read(word: string, view: View): unknown;
  write(): string[];
  /** Then a ";" in it does not part words. */
  isText?: boolean;
}

// The views ----------------------------------------------------------------------------------------

type Content = Node | string;

/** Functions that share a colour. */
type Family = { label: string; hue: number; saturation: number };

type Box = { call: Call; x: number; width: number };

/** At one depth, all that is at or under those of a call's children that are too narrow to draw. */
type Remainder = { parent: Call; calls: Call[]; depth: number; x: number; width: number };

interface Column<Row> {
  title: string;
  /** In pixels. The one without, which has the names, gets the rest. */
  width?: number;
  isNumber?: boolean;
  /** It is left out if the names need the room. */
  isSpare?: boolean;
  cell(row: Row): HTMLTableCellElement;
  /** To sort by: numbers fall, and texts rise. */
  value?(row: Row): number | string;
}

interface GridOptions<Row> {
  role: "grid" | "treegrid";
  label: string;
  columns: Column<Row>[];
  heading?(column: Column<Row>): Content;
  finish?(made: HTMLTableRowElement, row: Row): void;
  onDraw?(): void;
  onSelect(row: Row): void;
}

/** How the timeline colours samples: each recorded stack's layer, and the layers from the bottom. */
type Layers = { layerOf: Uint8Array; colours: string[] };

/** What a row of the timeline draws, as in a Group. */
type Track = { lanes: Lane[]; label: number; process?: Process };
