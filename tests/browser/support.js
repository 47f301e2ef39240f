// What the browser tests share: a scratch folder, the sampler command, and one Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, afterEach } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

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

function findChromium() {
  const places = process.env.PATH.split(delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser"].map((name) => join(folder, name)),
  );
  const found = (process.env.CHROMIUM ? [process.env.CHROMIUM] : places).find(existsSync);
  assert(found, "The browser tests need Chromium (Debian's chromium) on the PATH, or in CHROMIUM.");
  return found;
}

process.on("exit", () => rmSync(scratch, { recursive: true }));

// Chromium wants a home that it can write to.
const browser = await chromium.launch({
  executablePath: findChromium(),
  env: { ...process.env, HOME: scratch },
  args: ["--disable-gpu"],
});
after(() => browser.close());

/** One tab serves every test: a new one would cost more than most of them. */
export const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });

const mishaps = [];
page.on("pageerror", (error) => mishaps.push(error.stack));
page.on("request", (request) => {
  if (!/^(file|data|blob):/.test(request.url())) mishaps.push(`network use: ${request.url()}`);
});
afterEach(() => assert.deepEqual(mishaps.splice(0), []));

/** Opens the page that a sampler command writes. */
export async function open(...words) {
  sampler(...words, "-o", "page.html");
  await page.goto(pathToFileURL(join(scratch, "page.html")).href);
}

/** A table's rows, each as an object of its cells' texts by heading. */
export function rowsOf(selector) {
  return page.$eval(selector, (place) => {
    const texts = (row) => [...row.cells].map((cell) => cell.textContent.trim());
    const [headings, ...rows] = [...place.querySelectorAll("tr")].map(texts);
    return rows
      .filter((cells) => cells.length > 0)
      .map((cells) => Object.fromEntries(headings.map((heading, i) => [heading, cells[i]])));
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
  const rows = await rowsOf("#functions");
  assert.deepEqual(
    rows.map((row) => row.Function).sort(),
    functions.map(({ name }) => name).sort(),
  );
  for (const row of rows) {
    const wanted = functions.find(
      ({ name, module }) => name === row.Function && module === (row.Module ?? ""),
    );
    assertFigures(row.Self, wanted.self_percent, wanted.self_margin_percent);
    assertFigures(row.Total, wanted.total_percent, wanted.margin_percent);
    if (row.Waiting) assertFigures(row.Waiting, wanted.waiting_percent);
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
