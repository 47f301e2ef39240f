// What the browser tests share: a scratch folder, the sampler command, and one browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launch } from "./launch.js";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const scratch = mkdtempSync(join(tmpdir(), "sampler-test-"));

function run(program, words, input) {
  const options = { cwd: scratch, input, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity };
  return execFileSync(join(root, "build", program), words, options);
}

export const sampler = (...words) => run("sampler", words);
export const report = (...words) => JSON.parse(sampler("report", "--json", ...words));

/** write_profile.c describes the lines. */
export function writeProfile(name, lines) {
  run("tests/browser/write_profile", [name], lines.join("\n"));
}

export function recordDemo(name) {
  const demo = [join(root, "build/demo/split"), "--slice", "2", "--seconds", "0.6"];
  sampler("record", "-o", name, "--", ...demo);
}

/** Builds NAME from this source, and records it as NAME.prof. */
export function recordC(name, source) {
  writeFileSync(join(scratch, `${name}.c`), source);
  execFileSync("cc", ["-g", `${name}.c`, "-o", name], { cwd: scratch });
  sampler("record", "-o", `${name}.prof`, "--", `./${name}`);
}

process.on("exit", () => rmSync(scratch, { recursive: true }));

const browser = await launch(scratch);
after(() => browser.close());

/** One tab serves every test: a new one would cost more than most of them. */
export const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });

const mishaps = [];
page.on("pageerror", (error) => mishaps.push(error.stack));
page.on("request", (request) => {
  if (!/^(file|data|blob):/.test(request.url())) mishaps.push(`network use: ${request.url()}`);
});
afterEach(() => assert.deepEqual(mishaps.splice(0), []));

export const pageFile = join(scratch, "page.html");

/** Loads the page afresh, as one who was sent the link would. */
export async function visit(fragment) {
  await page.goto("about:blank");
  await page.goto(pathToFileURL(pageFile).href + fragment);
  await painted();
}

/** Opens the page that a sampler command writes. */
export async function open(...words) {
  sampler(...words, "-o", pageFile);
  await page.evaluate(() => location.protocol === "file:" && localStorage.clear());
  await visit("");
}

export const painted = () =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

export const fragment = () => page.evaluate(() => location.hash);
export const button = (name) => page.getByRole("button", { name, exact: true });
export const selectedName = () => page.textContent("#details h2");
export const namesIn = async (selector, column) =>
  (await rowsOf(selector)).map((row) => row[column]);

/** Back is -1, and Forward 1. */
export const travel = (steps) =>
  page.evaluate(
    (steps) =>
      new Promise((done) => {
        addEventListener("hashchange", () => done(), { once: true });
        history.go(steps);
      }),
    steps,
  );

/** Every row of a table that makes only those in view. */
export async function allRowsOf(selector) {
  const rows = [];
  const count = (await page.getAttribute(`${selector} table`, "aria-rowcount")) - 1;
  const scrollTo = (row) =>
    page.$eval(
      selector,
      (grid, top) => {
        grid.scrollTop = top;
        grid.dispatchEvent(new Event("scroll"));
        return grid.querySelector("[aria-rowindex]")?.ariaRowIndex - 2;
      },
      row * 22,
    );
  while (rows.length < count) {
    const first = await scrollTo(rows.length);
    const more = (await rowsOf(selector)).slice(rows.length - first);
    assert(more.length > 0, "the table does not scroll");
    rows.push(...more);
  }
  await scrollTo(0);
  return rows;
}

/** A table's rows, each as an object of its cells' texts by heading. */
export function rowsOf(selector) {
  return page.$eval(selector, (place) => {
    const texts = (row) => [...row.cells].map((cell) => cell.textContent.trim());
    const [headings, ...rows] = [...place.querySelectorAll("tr")].filter((row) => row.cells.length);
    // A function's label has its whole name, and its module, as a title.
    const more = (row) => (row.querySelector("span[title]")?.title ?? "").split("\n");
    return rows.map((row) => {
      const [name, module = ""] = more(row);
      const cells = texts(headings).map((heading, i) => [heading, texts(row)[i]]);
      const tones = [...row.querySelectorAll(".grew, .shrank")].map((cell) => cell.cellIndex);
      const coloured = tones.map((index) => texts(headings)[index]);
      return { ...Object.fromEntries(cells), name, module, coloured };
    });
  });
}

/** That the numbers in a text are these, as far as its one decimal can show. */
export function assertFigures(text, ...expected) {
  const shown = text.replaceAll("−", "-").match(/-?\d+\.\d/g) ?? [];
  const agree = expected.every((figure, i) => Math.abs(shown[i] - figure) <= 0.0501);
  assert(agree, `"${text}" does not show ${expected.join(" and ")}`);
}

/** That the table of functions is the one that `report --json` gives with these arguments. */
export async function assertTableIs(...words) {
  const { functions } = report(...words);
  const keyOf = ({ name, module }) => `${name} in ${module}`;
  const bySize = (share) => (a, b) => keyOf(a).localeCompare(keyOf(b)) || share(b) - share(a);
  const rows = await allRowsOf("#functions");

  // Namesakes in one module are paired by their sizes.
  rows.sort(bySize((row) => 1e3 * parseFloat(row.Total) + parseFloat(row.Self)));
  functions.sort(bySize((one) => 1e3 * one.total_percent.toFixed(1) + one.self_percent));
  assert.deepEqual(rows.map(keyOf), functions.map(keyOf));
  for (const [index, row] of rows.entries()) {
    const wanted = functions[index];
    assertFigures(row.Self, wanted.self_percent, wanted.self_margin_percent);
    assertFigures(row.Total, wanted.total_percent, wanted.margin_percent);
    if (row.Waiting) assertFigures(row.Waiting, wanted.waiting_percent);
  }
}

/** That the times in a text are these seconds, as far as its three digits can show. */
function assertTimes(text, ...expected) {
  const units = { s: 1, ms: 1e-3, µs: 1e-6 };
  const shown = [...text.replaceAll("−", "-").matchAll(/(-?[\d.]+) ?(s|ms|µs)?/g)].map(
    ([, digits, unit]) => digits * units[unit ?? "s"],
  );
  // Noise of nothing is not written.
  const agree = expected.every(
    (time, i) => Math.abs((shown[i] ?? 0) - time) <= 0.00501 * Math.abs(time) + 2e-6,
  );
  assert(agree, `"${text}" does not show ${expected.join(" and ")}`);
}

/** That the table of functions is the one that `diff --json` gives with these arguments. */
export async function assertDiffIs(...words) {
  const { functions } = JSON.parse(sampler("diff", "--json", ...words));
  const isByShare = words.includes("--shares");
  const rows = await allRowsOf("#functions");

  assert(rows.length > 0);
  for (const wanted of functions) {
    const row = rows.find(({ name }) => name === wanted.name);
    const [total, self] = isByShare ? [wanted.total, wanted.self] : [wanted.time, wanted.self_time];
    // One that is only in runs that were left out has no time.
    if (!row && total.before_seconds + total.after_seconds === 0) continue;
    const verdict = !wanted.matched ? "unknown" : total.real || self.real ? "real" : "noise";
    assert.equal(row.Verdict, verdict + (wanted.cause && !isByShare ? " cause" : ""));
    for (const [title, shift] of [
      ["Total change", total],
      ["Self change", self],
    ]) {
      assert.equal(row.coloured.includes(title), shift.real, `${title} of ${row.name}`);
      if (isByShare)
        assertFigures(
          `${row[title]} 0.0`.replace(/^0 /, "0.0 "),
          shift.change_points,
          shift.noise_points,
        );
      else assertTimes(row[title], shift.after_seconds - shift.before_seconds, shift.noise_seconds);
    }
    if (isByShare)
      assertFigures(`${row.Before} ${row.After}`, total.before_percent, total.after_percent);
    else assertTimes(`${row.Before} ${row.After}`, total.before_seconds, total.after_seconds);
  }
}

const FLAME_ROW_HEIGHT = 17;

/** The point of the flame graph in a row (0 is "all"), a percentage of the way across. */
async function flamePoint(depth, percent) {
  const box = await page.locator("#flame-canvas").boundingBox();
  return { box, x: (box.width * percent) / 100, y: (depth + 0.7) * FLAME_ROW_HEIGHT };
}

/** Points at the flame graph, and gives the tooltip's lines. */
export async function hover(depth, percent) {
  const { box, x, y } = await flamePoint(depth, percent);
  // Firefox tells the page nothing of a move to where the pointer already is.
  await page.mouse.move(box.x + x, box.y + y + 2);
  await page.mouse.move(box.x + x, box.y + y);
  return tooltip();
}

export const tooltip = () =>
  page.$eval("#tooltip", (tip) =>
    tip.hidden ? [] : [...tip.querySelectorAll("strong, dd")].map((line) => line.textContent),
  );

export async function clickBox(depth, percent) {
  const { box, x, y } = await flamePoint(depth, percent);
  await page.mouse.click(box.x + x, box.y + y);
}

export async function colourAt(depth, percent) {
  const [red, green, blue] = await page.$eval(
    "#flame-canvas",
    (canvas, { x, y }) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data],
    await flamePoint(depth, percent),
  );
  return { red, green, blue };
}

/** Drags over the timeline, and gives the same range as options of `report`. */
export async function drag(fromPercent, toPercent) {
  const { x, y, width } = await page.locator("#lanes canvas").first().boundingBox();
  await page.mouse.move(x + (width * fromPercent) / 100, y + 5);
  await page.mouse.down();
  await page.mouse.move(x + (width * toPercent) / 100, y + 9, { steps: 2 });
  await page.mouse.up();
  return [
    "--from",
    `${await page.inputValue("#from")}s`,
    "--to",
    `${await page.inputValue("#to")}s`,
  ];
}

export async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}
