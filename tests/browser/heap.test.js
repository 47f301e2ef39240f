// The page on the heap's values, and its drawing of the heap over time.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTableIs, open, page, painted, visit, writeProfile } from "./support.js";

const MIB = 2 ** 20;
const work = "100 app running 100 1000 main;work";
const many = (first, count, bytes, stack) =>
  Array.from({ length: count }, (_, i) => `allocate ${first + i} ${bytes} ${stack}`);

writeProfile("heap.prof", [
  work,
  `allocate 1 ${16 * MIB} main;leak`,
  work,
  `allocate 2 ${48 * MIB} main;spike`,
  work,
  "free 2",
  work,
]);

/** How much of the row's height is filled, at a part of its width. */
const filledAt = (part) =>
  page.$eval(
    "#heap canvas",
    (canvas, part) => {
      const { data } = canvas
        .getContext("2d")
        .getImageData(part * canvas.width, 0, 1, canvas.height);
      return data.filter((alpha, at) => at % 4 === 3 && alpha > 127).length / canvas.height;
    },
    part,
  );

test("the heap is drawn over time, beside CPU time too", async () => {
  await open("html", "heap.prof");
  await painted();
  for (const [step, level] of [0, 0.25, 1, 0.25].entries())
    assert(Math.abs((await filledAt((step + 0.5) / 4)) - level) < 0.05, `step ${step}`);
  assert.match(await page.innerText("#heap"), /peak 64.00 MiB/);
  assert.match(await page.innerText("#facts"), /16.00 MiB .*still in use \(--value inuse_space\)/);

  const { x, y, width } = await page.locator("#heap canvas").boundingBox();
  await page.mouse.move(x + 0.9 * width, y + 5);
  assert.match(await page.innerText("#heap"), /16.00 MiB at 36\d ms/);
});

test("the drawing follows the command's filters, and is there when nothing leaks", async () => {
  await open("html", "--value", "inuse_space", "--focus", "spike", "heap.prof");
  assert.match(await page.innerText("#heap"), /peak 48.00 MiB/);
});

test("shares and margins are those of report, for each value", async () => {
  writeProfile("mixed.prof", [
    ...many(1, 40, 64, "main;small"),
    ...many(100, 20, MIB / 2, "main;middling"),
    ...many(200, 2, 20 * MIB, "main;large"),
    "free 200",
  ]);
  for (const value of ["alloc_space", "alloc_objects", "inuse_space", "peak_space"]) {
    await open("html", "--value", value, "mixed.prof");
    await assertTableIs("--value", value, "mixed.prof");
  }
  await open("html", "--value", "alloc_space", "mixed.prof");
  await visit("#from=20.5ms");
  await assertTableIs("--value", "alloc_space", "--from", "20.5ms", "mixed.prof");
});

test("a diff shows a leak that is gone", async () => {
  writeProfile("fixed.prof", [work, `allocate 1 ${16 * MIB} main;leak`, "free 1"]);
  await open("diff", "--html", "--value", "inuse_space", "heap.prof", "fixed.prof");
  assert.match(await page.innerText("#title"), /^Less by 100%/);
  assert.match(await page.innerText("#functions"), /leak/);
  assert.doesNotMatch(await page.innerText("body"), /NaN/);
});
