// The page keeps the user's place, and says why when it cannot.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertFigures,
  assertTableIs,
  button,
  clickBox,
  drag,
  fragment,
  hover,
  namesIn,
  open,
  page,
  painted,
  press,
  recordC,
  selectedName,
  travel,
  visit,
  writeProfile,
} from "./support.js";

// --own-code hides _start and malloc.
writeProfile("app.prof", [
  "100 app running 460 1000 _start;main;second;seconds",
  "100 app running 90 1000 _start;main;third;seconds",
  "100 app running 150 1000 _start;main;malloc;hook;log",
  "100 app running 300 1000 _start;main;retry;third;seconds",
]);

const selectedRow = () => page.textContent("#tree [aria-selected=true]");
/** The last box that takes the whole width. */
async function zoomed(depth) {
  const [left, right] = [await hover(depth, 1), await hover(depth, 99)];
  assert.deepEqual(left, right);
  return left;
}

test("the selected call is the same after a reload, Back and a filter", async () => {
  await open("html", "app.prof");
  await press("c");
  await page.locator("#tree tr", { hasText: "third" }).last().locator(".twist").click();
  await press("ArrowDown");
  const row = await selectedRow();
  assert.match(row, /^9\.0%.*seconds$/);

  await page.reload();
  await painted();
  assert.equal(await selectedRow(), row);
  await page.locator("#tree tr", { hasText: "46.0%" }).last().click();
  assert.match(await selectedRow(), /^46\.0%.*seconds$/);
  await travel(-1);
  assert.equal(await selectedRow(), row);
  await page.getByLabel("Own code").check();
  assert.equal(await selectedRow(), row);
});

test("what is unfolded stays so under a filter", async () => {
  await open("html", "app.prof");
  await press("c");
  await page.locator("#tree tr", { hasText: "retry" }).locator(".twist").click();
  await press("Home");
  const names = await namesIn("#tree", "Call");
  await drag(5, 95);
  assert.deepEqual((await namesIn("#tree", "Call")).sort(), names.sort());
});

test("the theme outlasts a reload and Back", async () => {
  const isDark = () => page.evaluate(() => document.documentElement.classList.contains("dark"));
  await open("html", "app.prof");
  await press("i", "t");
  await page.reload();
  assert(await isDark());
  await travel(-1);
  assert(await isDark());
  await press("t");
  await page.reload();
  assert(!(await isDark()));
});

test("the zoom outlasts a range that lacks the call, and becomes no other call", async () => {
  await open("html", "app.prof");
  await clickBox(3, 95);
  assertFigures((await zoomed(3))[1], 9);
  await drag(75, 95);
  assert.match(await page.innerText("#zoom-note"), /third has no samples/);
  assert.equal((await zoomed(3))[0], "retry");
  await drag(5, 95);
  assert(await page.isHidden("#zoom-note"));
  assert.equal((await zoomed(3))[0], "third");
});

test("the zoom and the selection outlast Own code, whichever came first", async () => {
  await open("html", "app.prof");
  await clickBox(3, 85);
  const address = await fragment();
  await page.getByLabel("Own code").check();
  await page.getByLabel("Own code").uncheck();
  assert.equal(await fragment(), address);
  assert.equal((await zoomed(3))[0], "malloc");
  assert.equal(await selectedName(), "malloc");

  await visit("#own-code");
  await clickBox(2, 85);
  await page.getByLabel("Own code").uncheck();
  assert.equal((await zoomed(4))[0], "hook");

  await visit("#own-code&direction=inverted&zoom=log;hook;main");
  await page.getByLabel("Own code").uncheck();
  assert.equal((await zoomed(3))[0], "malloc");
});

test("a typed path may skip frames, and one that is not there is named", async () => {
  await open("html", "app.prof");
  await visit("#zoom=main;second");
  assertFigures((await zoomed(3))[1], 46);
  await visit("#zoom=third&sort=-Total");
  assertFigures((await zoomed(4))[1], 30);
  assert(await page.isHidden("#problems"));

  await visit("#sort=bogus&samples=waiting&hide-module=x&zoom=second;third&call=log;main");
  assert.match(
    await page.innerText("#problems"),
    /sort=bogus, samples=waiting, hide-module=x, zoom=second;third, call=log;main$/,
  );
  await assertTableIs("app.prof");
});

test("a search ignores the spaces around it, and names what keeps a match out", async () => {
  await open("html", "app.prof");
  await page.fill("#search", " second\t");
  await press("Enter");
  assert.equal(await selectedName(), "second");
  for (const [address, words] of [
    ["search=%20retry%20", /^Matched 30\.0%/],
    ["search=retry&to=0.4", /^No match here: 1 function left out by the filters$/],
    ["search=malloc&own-code", /^No match here: 1 function hidden$/],
    ["search=nonesuch&own-code&to=0.4", /^No match$/],
  ]) {
    await visit(`#${address}`);
    assert.match(await page.textContent("#matched"), words);
  }
  await open("html", "--to", "0.4s", "app.prof");
  await page.fill("#search", "retry");
  assert.match(await page.textContent("#matched"), /command line's filters/);
});

test("a function and a module of one name are hidden apart", async () => {
  recordC(
    "tally",
    "void tally(void) { for (volatile int i = 0; i < 5e7;) i++; } int main(void) { tally(); }",
  );
  await open("html", "tally.prof");
  await visit("#select=tally");
  await button("Hide this function").click();
  await page.reload();
  const names = await namesIn("#functions", "Function");
  assert(names.includes("main") && !names.includes("tally"), `${names}`);
  await button("Show tally again").click();
  await button("Hide tally").click();
  assert(!(await namesIn("#functions", "Function")).includes("main"));
});
