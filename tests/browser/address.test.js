// The page's address holds its view.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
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
  rowsOf,
  selectedName,
  travel,
  visit,
  writeProfile,
} from "./support.js";

const ODD_NAME = "a&b=c#d%e+f(é)";

writeProfile("app.prof", [
  "100 app running 300 1000 main;parse;copy",
  `100 app running 200 1000 main;${ODD_NAME};copy`,
  "101 worker running 250 1000 work;render;copy",
  "101 worker waiting 1 100000 work;poll",
  "101 worker running 150 1000 work;render",
]);

/** What the controls say, and the figures. */
async function view() {
  await painted();
  const controls = await page.evaluate(() =>
    [...document.querySelectorAll("input, [aria-pressed], [aria-sort], output, #reset-zoom")].map(
      (it) =>
        [
          it.id,
          it.textContent,
          it.value,
          it.checked,
          it.ariaPressed,
          it.ariaSort,
          it.hidden,
        ].join(),
    ),
  );
  const table = (await page.isVisible("#tree")) ? "#tree" : "#functions";
  return {
    controls,
    box: await hover(1, 90),
    details: await page.textContent("#details"),
    top: (await rowsOf(table))[0],
  };
}

test("Back and Forward step through the views, and a reload or a link gives the same", async () => {
  const steps = [
    () => button("Total").first().click(),
    () => clickBox(2, 40),
    () => drag(10, 90),
    () => button("Running").click(),
    () => page.getByLabel("thread app").check(),
    () => button("Inverted").click(),
    () => press("/", "c", "o", "p"),
    () => button("Call tree").click(),
    () => button("Hide this function").click(),
  ];
  await open("html", "app.prof");
  const views = [await view()];
  const links = [""];
  for (const step of steps) {
    await step();
    views.push(await view());
    links.push(await fragment());
    assert.notDeepEqual(views.at(-1), views.at(-2));
  }
  await page.reload();
  assert.deepEqual(await view(), views.at(-1));
  for (const wanted of views.slice(0, -1).reverse()) {
    await travel(-1);
    assert.deepEqual(await view(), wanted);
  }
  await travel(1);
  assert.deepEqual(await view(), views[1]);
  for (const step of [2, 5, 9]) {
    await visit(links[step]);
    assert.deepEqual(await view(), views[step]);
  }
});

test("an address can be typed, into an open page too", async () => {
  await open("html", "app.prof");
  await visit("#search=ren&tab=functions");
  assert.equal(await page.inputValue("#search"), "ren");
  assert.deepEqual(await namesIn("#functions", "Function"), ["render"]);
  assert.equal(await selectedName(), "render");
  await visit("#search=d%e+f");
  assert.deepEqual(await namesIn("#functions", "Function"), [ODD_NAME]);

  await page.evaluate(() => (location.hash = "#thread=work*&from=-450ms&hide=copy"));
  await page.waitForSelector("#hidden button");
  await assertTableIs("--thread", "work*", "--from", "-450ms", "--hide", "copy", "app.prof");
});

test("what an address asks for in vain is named", async () => {
  await open("html", "app.prof");
  await visit("#thread=999&tab=nope&constructor=1&select=<b>gone&zoom=main;%ff&search=%");
  assert.match(
    await page.innerText("#problems"),
    /thread=999, tab=nope, constructor=1, select=<b>gone, zoom=�$/,
  );
  await press("Escape");
  assert(await page.isHidden("#problems"));
  await assertTableIs("app.prof");
});

test("filters that Esc cleared come back, by a button or by Back", async () => {
  await open("html", "app.prof");
  await page.getByLabel("thread worker").check();
  for (const undo of [() => button("Restore filters").click(), () => travel(-1)]) {
    await press("Escape");
    await assertTableIs("app.prof");
    await undo();
    assert(await page.getByLabel("thread worker").isChecked());
    await assertTableIs("--thread", "worker", "app.prof");
  }
});
