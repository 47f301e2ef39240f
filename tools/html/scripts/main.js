// Starts the views, and has what belongs to none of them: the tabs, the divider and the keys.

const DIVIDER_STEP = 40;
const LEAST_TABLES_HEIGHT = 80;
const USEFUL_TABLES_HEIGHT = 190;
const USEFUL_FLAME_ROWS = 12;
const SPARE_FLAME_ROWS = 3;

function startTabs() {
  offerChoice("tabs", "table", { Functions: "functions", "Call tree": "tree" });
  watch(["table"], () => {
    for (const id of ["functions", "tree"]) byId(id).hidden = id !== state.table;
  });
}

/** @param {Flame} flame */
function startDivider(flame) {
  const [divider, tables] = [byId("divider"), byId("tables")];
  /** @param {number} pixels */
  function moveDown(pixels) {
    const most = tables.offsetHeight + byId("flame-window").offsetHeight - 2 * FLAME_ROW_HEIGHT;
    tables.style.height = `${(100 * clamp(tables.offsetHeight - pixels, LEAST_TABLES_HEIGHT, most)) / innerHeight}vh`;
  }
  // What a shallow graph does not need goes to the tables, and a cramped one takes some of theirs.
  const needed = flame.topOf(flame.rows.length + SPARE_FLAME_ROWS);
  const room = flame.scroller.clientHeight;
  const wanted = Math.min(needed, Math.max(room, flame.topOf(USEFUL_FLAME_ROWS)));
  const spare = Math.max(0, tables.offsetHeight - USEFUL_TABLES_HEIGHT);
  if (wanted !== room) moveDown(Math.min(wanted - room, spare));

  divider.onpointerdown = (start) =>
    followDrag(divider, start, ({ clientY }) =>
      moveDown(clientY - tables.getBoundingClientRect().top),
    );
  divider.onkeydown = ({ key }) => {
    if (key === "ArrowUp" || key === "ArrowDown")
      moveDown(key === "ArrowUp" ? -DIVIDER_STEP : DIVIDER_STEP);
  };
}

function stepBack() {
  if (state.search) update({ search: "" });
  else if (state.zoomPath.length > 0) resetZoom();
  else if (hasFilters()) clearFilters();
}

/** @param {State["table"]} table */
function goToTable(table) {
  update({ table });
  byId(table).focus();
}

function startKeys() {
  /** @type {Record<string, () => void>} */
  const actions = {
    "/": () => inputById("search").select(),
    "?": () => byId("show-help").click(),
    g: () => byId("flame-canvas").focus(),
    f: () => goToTable("functions"),
    c: () => goToTable("tree"),
    i: () => update({ isInverted: !state.isInverted }),
    t: () => byId("theme").click(),
    Escape: stepBack,
  };
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open]")) return;
    if (target instanceof HTMLInputElement && target.type !== "checkbox") {
      if (key !== "Escape") return;
      // It leaves the field, and undoes nothing but a search.
      if (target.id === "search") update({ search: "" });
      return byId("flame-canvas").focus();
    }
    if (!Object.hasOwn(actions, key)) return;
    event.preventDefault();
    actions[key]();
  });
}

startTheme();
new Address();
startHeader();
startSearch();
startTabs();
startFunctionTable();
startTimeline();
startFlameBar();
new CallTree();
startDetails();
// The graph measures the page, so it follows the views that change it: one layout serves them all.
startDivider(new Flame());
startKeys();
