// The page of `sampler html`, used as a person would, against `report --json`.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  assertFigures,
  assertTableIs,
  button,
  clickBox,
  colourAt,
  drag,
  hover,
  namesIn,
  open,
  page,
  press,
  recordDemo,
  report,
  root,
  rowsOf,
  sampler,
  scratch,
  selectedName,
  tooltip,
  visit,
  writeProfile,
} from "./support.js";

// main has 60% and work 40%; below them are parse 50, save 10, and render 40.
writeProfile("app.prof", [
  "100 app running 300 1000 main;parse;parse;copy",
  "100 app running 200 1000 main;parse",
  "101 worker running 250 1000 work;render;copy",
  "100 app kernel 25 4000 main;save",
  "101 worker running 150 1000 work;render",
]);
recordDemo("demo.prof");

const pageText = () => readFileSync(join(scratch, "page.html"), "utf8");
const lightness = ({ red, green, blue }) => red + green + blue;

test("a real run opens with the report's table in view", async () => {
  await open("html", "demo.prof");
  await assertTableIs("demo.prof");
  const row = await page.locator("#functions tr").nth(4).boundingBox();
  assert(row.y > 0 && row.y + row.height < page.viewportSize().height);
});

test("the page's own code and style stay under 150 KB", () => {
  sampler("html", "app.prof", "-o", "page.html");
  const size = Buffer.byteLength(pageText().replace(/(<script id="data".*>\n).*\n/, "$1"));
  assert(size > 50_000 && size < 150_000, `${size} bytes`);
});

test("the selected function has its hot lines, with their source unless that is declined", async () => {
  const source = readFileSync(join(root, "demo/split.c"), "utf8").split("\n");
  const { total_percent } = report("demo.prof").functions.find(
    ({ name }) => name === "secondMethod",
  );

  await open("html", "demo.prof");
  await page.click("#functions >> text=secondMethod");
  const [line, ...others] = (await rowsOf("[aria-label='Hot lines']")).filter((row) => row.Total);
  assert.deepEqual(others, []);
  assert.equal(line["split.c"], source[line.Line - 1]);
  assert.match(line["split.c"], /secondMethod/);
  assertFigures(line.Total, total_percent);

  sampler("html", "--no-source", "demo.prof", "-o", "page.html");
  assert(!pageText().includes(line["split.c"]));
});

test("the page lists the files that it holds lines of", async () => {
  await open("html", "demo.prof");
  await page.getByRole("button", { name: /\d source files?/ }).click();
  const { files } = JSON.parse(await page.textContent("#data"));
  const listed = await page.locator("#sources li").allInnerTexts();
  assert(listed.includes(join(root, "demo/split.c")), `${listed}`);
  assert.equal(listed.length, files.filter(({ lines }) => Object.keys(lines).length).length);

  await open("html", "--no-source", "demo.prof");
  assert(await page.isHidden("#show-sources"));
});

test("it opens on the hottest code, and the tree at the top of the hottest path", async () => {
  const deep = Array.from({ length: 40 }, (_, depth) => `f${depth}`).join(";");
  writeProfile("states.prof", [
    "100 t kernel 60 1000 main;write",
    `100 t running 20 1000 main;${deep};leaf`,
    "100 t running 10 1000 main;other",
  ]);
  await open("html", "states.prof");
  assert.equal(await selectedName(), "leaf");
  await press("c");
  const names = await namesIn("#tree", "Call");
  assert.deepEqual(names, ["▾main", "▾write", "[kernel]", "▸f0", "other"]);
});

test("tooltips give shares with margins, and a click zooms", async () => {
  const wanted = report("--tree", "app.prof").calls.find(({ name }) => name === "render");

  await open("html", "app.prof");
  const [name, total, self] = await hover(2, 80);
  assert.equal(name, "render");
  assertFigures(total, 40, wanted.margin_percent);
  assertFigures(self, 15, wanted.self_margin_percent);

  await clickBox(2, 80);
  assert.equal(await selectedName(), "render");
  assert.equal((await hover(1, 5))[0], "work");
  assert.equal((await hover(3, 60))[0], "copy");
  assert.deepEqual(await hover(3, 65), []);
  await button("Reset zoom").click();
  assert.equal((await hover(1, 5))[0], "main");
});

test("inverted, the graph and the tree start from the innermost functions", async () => {
  await open("html", "app.prof");
  await button("Inverted").click();
  assertFigures((await hover(1, 10))[1], 55);
  assert.equal((await hover(2, 50))[0], "render");

  await button("Call tree").click();
  const names = await namesIn("#tree", "Function, then its callers");
  assert.deepEqual(names, [
    "▾copy",
    "▾parse",
    "▾parse",
    "main",
    "▸render",
    "▸parse",
    "▸render",
    "▸[kernel]",
  ]);
});

test("search gives the matched share, counting a sample once", async () => {
  await open("html", "app.prof");
  const unmatched = await colourAt(1, 50);
  for (const [query, share] of [
    ["PARSE", 50],
    ["^(parse|copy)$", 75],
    ["[kernel]", 10],
  ]) {
    await page.fill("#search", query);
    assertFigures(await page.textContent("#matched"), share);
  }
  assert.deepEqual(await namesIn("#functions", "Function"), ["[kernel]"]);
  assert.notDeepEqual(await colourAt(1, 50), unmatched);
  assert.notDeepEqual(await colourAt(1, 50), await colourAt(3, 59));
  await page.fill("#search", "nothing(");
  assert.equal(await page.textContent("#matched"), "No match");
});

test("a dragged range and ticked threads filter every view", async () => {
  await open("html", "app.prof");
  const range = await drag(70, 20);
  assert(
    Math.abs(parseFloat(range[1]) - 0.2) < 0.005 && Math.abs(parseFloat(range[3]) - 0.7) < 0.005,
  );
  await assertTableIs(...range, "app.prof");

  await page.getByLabel("worker").check();
  await assertTableIs(...range, "--thread", "worker", "app.prof");
  assert.deepEqual((await hover(3, 99))[0], "copy");
  assertFigures((await rowsOf("[aria-label=Callers]"))[0][""], 100);
  await button("Call tree").click();
  assert.deepEqual(await namesIn("#tree", "Call"), ["▾work", "▾render", "copy"]);

  await button("Show all").click();
  await button("Functions").click();
  await assertTableIs("app.prof");
});

test("the table sorts, and leads to callers and callees", async () => {
  await open("html", "app.prof");
  await button("Total").first().click();
  assert.deepEqual((await namesIn("#functions", "Function")).slice(0, 3), [
    "main",
    "copy",
    "parse",
  ]);
  await button("Total ▾").click();
  assertFigures((await namesIn("#functions", "Total"))[0], 10);
  await button("Function").click();
  assert.deepEqual((await namesIn("#functions", "Function")).slice(-2), ["save", "work"]);

  const neighbours = async (title) =>
    (await rowsOf(`[aria-label=${title}]`)).map((row) => [row[title], row[""]]);
  assert.deepEqual(await neighbours("Callers"), [
    ["parse", "30.0%"],
    ["render", "25.0%"],
  ]);
  await page.click("[aria-label=Callers] >> text=parse");
  assert.deepEqual(await neighbours("Callers"), [["main", "50.0%"]]);
  assert.deepEqual(await neighbours("Callees"), [["copy", "30.0%"]]);
});

test("the keyboard does what the mouse does", async () => {
  await open("html", "app.prof");
  await press("g", "ArrowDown", "ArrowRight", "ArrowDown");
  assert.equal((await tooltip())[0], "render");
  await press("Enter");
  assert(await button("Reset zoom").isVisible());
  await press("Escape", "f", "Home", "ArrowDown");
  assert(await button("Reset zoom").isHidden());
  assert.equal(await selectedName(), "parse");

  await press("c", "Home", "ArrowLeft", "ArrowDown", "ArrowRight");
  assert.deepEqual(await namesIn("#tree", "Call"), ["▸main", "▾work", "▾render", "copy"]);
  await press("/", "s", "a", "v", "Enter");
  assert.equal(await selectedName(), "save");

  await press("Escape", "f");
  await page.fill("#to", "0.4");
  await press("Enter");
  await assertTableIs("--to", "0.4s", "app.prof");
});

test("the theme can be switched", async () => {
  await open("html", "app.prof");
  const light = lightness(await colourAt(1, 50));
  await press("t");
  assert(lightness(await colourAt(1, 50)) < light - 100);
  await press("t");
  assert.equal(lightness(await colourAt(1, 50)), light);
});

// Chromium emulates a preference. Firefox cannot, but gives a frame that of the element it is in.
test("the theme follows the system", async () => {
  sampler("html", "app.prof", "-o", "page.html");
  await page.goto("about:blank");
  await page.evaluate((srcdoc) => {
    document.body.append(Object.assign(document.createElement("iframe"), { srcdoc }));
    return new Promise((done) => (document.body.lastChild.onload = () => done()));
  }, pageText());
  for (const scheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme: scheme });
    await page.$eval("iframe", (frame, scheme) => (frame.style.colorScheme = scheme), scheme);
    await page.waitForFunction(
      (isDark) => frames[0].document.documentElement.classList.contains("dark") === isDark,
      scheme === "dark",
    );
  }
});

test("colours tell modules, the kernel, inlining and JIT code", async () => {
  await open("html", "demo.prof");
  const legend = await page.locator("#legend li").allTextContents();
  for (const label of ["split", "libc", "inlined (faint)"]) assert(legend.includes(label), label);

  await open("html", "app.prof");
  const [jit, kernel] = [await colourAt(1, 50), await colourAt(3, 59)];
  assert(jit.green > jit.red + 30 && kernel.red > kernel.green + 60);
});

test("waiting is told from running, and a range cuts a wait to size", async () => {
  writeProfile("wall.prof", [
    "100 app running 200 1000 main;work",
    "100 app waiting 1 600000 main;poll",
    "100 app running 200 1000 main;work",
  ]);
  await open("html", "wall.prof");
  assert.match(await page.textContent("#facts"), /400 ms running, 600 ms waiting/);
  assert.equal(
    (await rowsOf("#functions")).find((row) => row.Function === "main").Waiting,
    "60.0%",
  );
  assert.notDeepEqual(await colourAt(3, 50), await colourAt(2, 50));
  await assertTableIs(...(await drag(10, 50)), "wall.prof");

  await button("Show all").click();
  await button("Running").click();
  await assertTableIs("--ignore", "[waiting]", "wall.prof");
});

test("a wait for a processor is not running, and a note is no warning", async () => {
  writeProfile("crowded.prof", [
    "note taken in a <b>sandbox</b>",
    "100 app running 300 1000 main;work",
    "100 app fault 100 1000 main;work",
    "100 app runnable 1 600000 main;work",
  ]);
  await open("html", "crowded.prof");
  const facts = await page.textContent("#facts");
  assert.match(facts, /400 ms running, 600 ms waiting · 1.00 s elapsed/);
  assert.match(facts, /Note: taken in a <b>sandbox<\/b>/);
  assert(await page.isHidden("#warnings"));
  await assertTableIs("crowded.prof");
  await button("Running").click();
  await assertTableIs("--ignore", "[runnable]", "crowded.prof");
});

test("the profile's warnings are on the page", async () => {
  writeFileSync(join(scratch, "flawed"), "a;b 1\na;c 2.5\nno count\n");
  await open("html", "flawed");
  assert.deepEqual(await page.locator("#warnings li").allInnerTexts(), report("flawed").warnings);
  assert.match(await page.innerText("#warnings"), /line 3/);
  await assertTableIs("flawed");
});

test("a profile with no samples gives a page that says so", async () => {
  await open("html", "--thread", "nobody", "app.prof");
  assert.match(await page.innerText("#warnings"), /no sample passes the filters/);
  await press("g", "ArrowDown", "Enter", "i", "c", "ArrowDown");
  assert(!pageText().includes('"parse"'));
});

test("names are text", async () => {
  const names = [
    "</script><b>",
    "<!--<script>",
    "<img/src=x/onerror=alert(1)>",
    '"\\&amp',
    "/*data*/",
  ];
  writeProfile(
    "<i>.prof",
    names.map((name, i) => `${100 + i} ${name} running ${50 - i} 1000 ${name}`),
  );
  await open("html", "<i>.prof");
  await assertTableIs("<i>.prof");
  assert.equal((await hover(1, 5))[0], names[0]);
  assert.equal(await selectedName(), names[0]);
  assert(await page.getByLabel(names[2]).isVisible());
  await press("c");
  assert.equal(await page.locator("b, i, img").count(), 0);
});

test("what reorders text is spelt out, and can be searched for as it is shown", async () => {
  writeProfile("turned.prof", [
    "note a\u202eb",
    "100 t\u202e running 9 1000 main;ab\u202ecd\u2067",
  ]);
  await open("html", "turned.prof");
  assert.equal((await hover(2, 50))[0], "ab\\u202ecd\\u2067");
  await page.fill("#search", "b\\u202ec");
  assertFigures(await page.textContent("#matched"), 100);
  assert.doesNotMatch(await page.innerText("body"), /[\u202e\u2067]/);
});

test("a narrow box keeps the start of a name that has a slash", async () => {
  const names = [
    "GET /api/orders/by-customer/all",
    "geo::Vector::operator/",
    "net/http.(*conn).serve",
  ];
  writeProfile("slashes.prof", [
    ...names.map((name) => `100 t running 9 1000 ${name}`),
    "100 t running 83 1000 rest",
  ]);
  await open("html", "slashes.prof");
  const labels = await page.evaluate(() => {
    const drawn = [];
    const context = document.getElementById("flame-canvas").getContext("2d");
    context.fillText = (text) => drawn.push(text.replace(/^…/, ""));
    document.getElementById("theme").click();
    return drawn;
  });
  for (const start of ["GET /api/", "operator/", "http.(*conn)"])
    assert(
      labels.some((label) => label.startsWith(start)),
      `${start} is not in ${labels}`,
    );
});

test("the call tree goes to the selected function, in either direction", async () => {
  const current = () => page.textContent("#tree [aria-selected=true] td:last-child");
  await open("html", "app.prof");
  await visit("#tab=tree&select=save");
  assert.equal(await current(), "▸save");
  await page.click("[aria-label=Callees] >> text=[kernel]");
  assert.equal(await current(), "[kernel]");
  await visit("#tab=tree&direction=inverted&select=work");
  assert.equal(await current(), "work");
  await page.fill("#search", "save");
  await press("Enter");
  assert.equal(await current(), "▸save");
});

test("focus stays when a control is remade, and what was unfolded stays so", async () => {
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  const callers = Array.from({ length: 9 }, (_, i) => `100 t running ${20 - i} 1000 from${i};leaf`);
  writeProfile("fan.prof", callers);
  await open("html", "fan.prof");
  await button("4 more…").focus();
  await press("Enter");
  assert.equal(await focused(), "from5");
  await press("t");
  assert.equal(await focused(), "from5");
  assert.equal((await rowsOf("[aria-label=Callers]")).length, 9);

  await clickBox(1, 5);
  await button("Reset zoom").focus();
  await press("Enter");
  assert.equal(await page.evaluate(() => document.activeElement.id), "flame");
});

test("names keep their room in a narrow window", async () => {
  writeProfile("wide.prof", ["100 t running 9 1000 main;work", "100 t waiting 1 9000 main;poll"]);
  await open("html", "wide.prof", "demo.prof");
  for (const width of [1024, 820, 700, 400]) {
    await page.setViewportSize({ width, height: 720 });
    for (const [tab, heading] of [
      ["functions", "first"],
      ["tree", "last"],
    ]) {
      await visit(`#tab=${tab}`);
      const name = await page.locator(`#${tab} th:${heading}-child`).boundingBox();
      assert(name.width >= 199, `${name.width} pixels of ${width}`);
      assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    }
  }
  await page.setViewportSize({ width: 1280, height: 720 });
});

test("a million samples in 100,000 calls keep the page light and right", async () => {
  const stackOf = (leaf) =>
    [...String(leaf).padStart(5, "0")].map(
      (digit, depth) => `f${depth}_${depth < 4 ? digit : leaf % 5000}`,
    );
  const lines = Array.from(
    { length: 100_000 },
    (_, leaf) => `${100 + (leaf % 8)} t running 10 1000 ${stackOf(leaf).join(";")}`,
  );
  writeProfile("large.prof", lines);
  await open("html", "large.prof");
  assert.match(await page.textContent("#facts"), /1,000,000 samples/);

  const { functions } = report(...(await drag(5, 30)), "large.prof");
  await page.fill("#search", "f0_1");
  assertFigures(
    await page.textContent("#matched"),
    functions.find(({ name }) => name === "f0_1").total_percent,
  );
  await press("Escape", "i", "f", "End");
  assert.equal(
    await page.getAttribute("#functions table", "aria-rowcount"),
    `${functions.length + 1}`,
  );
  assert.equal(await selectedName(), (await namesIn("#functions", "Function")).at(-1));
  assert((await page.locator("*").count()) < 5000);
});
