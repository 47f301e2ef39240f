// The page of `diff --html`, against what `diff` says.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  assertDiffIs,
  button,
  colourAt,
  hover,
  open,
  page,
  rowsOf,
  sampler,
  scratch,
  selectedName,
  visit,
  writeProfile,
} from "./support.js";

/** Each run is a few samples off, and the last is so slow that the times leave it out. */
function writeRuns(folder, counts) {
  const runs = Array.from({ length: 10 }, (_, run) => [
    "run",
    `process 100 0 ./${folder}-app`,
    ...Object.entries(counts).map(
      ([stack, count], i) =>
        `100 app running ${count + ((run * (i + 1)) % 5)} ${run === 9 ? 3000 : 1000} main;${stack}`,
    ),
  ]);
  mkdirSync(join(scratch, folder));
  writeProfile(`${folder}/run.prof`, runs.flat());
}
writeRuns("old", { "grows;leaf": 100, "steady;leaf": 300, shrinks: 160, calm: 200, gone: 40 });
writeRuns("new", { "grows;leaf": 400, "steady;leaf": 307, shrinks: 80, calm: 196 });
const sides = ["old/run.prof", "new/run.prof"];

const toneAt = async (depth, percent) => {
  const { red, blue } = await colourAt(depth, percent);
  return red > blue + 30 ? "red" : blue > red + 30 ? "blue" : red === blue ? "none" : "unclear";
};
const colouredIn = async (selector) =>
  (await rowsOf(selector)).filter(({ coloured }) => coloured.length > 0).map(({ name }) => name);

test("it leads with the verdict and its causes, and tells its sides apart", async () => {
  await open("diff", "--html", ...sides);
  assert.match(await page.textContent("h1.grew"), /^Slower by 2\d%/);
  assert(sampler("diff", ...sides).startsWith(await page.textContent("h1")));
  const [before, after] = await page.locator(".side").allTextContents();
  assert.match(before, /^Before old\/run.prof · 10 runs .*old-app/);
  assert.match(after, /^After new\/run.prof · 10 runs .*new-app/);
  assert.match(await page.textContent("#facts"), /leave out 1 of the 10 runs/);
  await page.click("#facts >> text=shrinks");
  assert.equal(await selectedName(), "shrinks");
});

test("its figures and verdicts are diff's, in time and in shares", async () => {
  await open("diff", "--html", ...sides);
  await assertDiffIs(...sides);
  await button("Shares").click();
  await assertDiffIs("--shares", ...sides);
  await open("diff", "--html", "--shares", "--hide", "leaf", ...sides);
  await assertDiffIs("--shares", "--hide", "leaf", ...sides);
});

test("no view colours noise, even in one call of a function that changed", async () => {
  await open("diff", "--html", ...sides);
  const places = [
    [2, 20],
    [3, 20],
    [2, 55],
    [3, 55],
    [2, 85],
    [2, 99],
  ];
  const tones = [];
  for (const place of places) tones.push(await toneAt(...place));
  assert.deepEqual(tones, ["red", "red", "none", "none", "none", "blue"]);

  await visit("#select=leaf&tab=tree");
  assert.deepEqual(await colouredIn("#tree"), ["main", "grows", "leaf", "shrinks", "gone"]);
  assert.deepEqual(await colouredIn("[aria-label=Callers]"), ["grows"]);
  await visit("#select=main&direction=inverted");
  assert.deepEqual(await colouredIn("[aria-label=Callees]"), ["grows", "shrinks", "gone"]);
  assert.deepEqual([await toneAt(2, 20), await toneAt(2, 55)], ["red", "none"]);
  await visit("#side=before");
  assert.equal((await hover(2, 99))[0], "gone");
});

test("where times cannot be compared, it says why and shows shares", async () => {
  sampler("export", "--format", "folded", "-o", "old.txt", sides[0]);
  await open("diff", "--html", "old.txt", sides[1]);
  assert.match(await page.textContent("h1"), /^No verdict on time/);
  assert.equal(await button("Time").count(), 0);
  await assertDiffIs("--shares", "old.txt", sides[1]);
});
