// What fits on a laptop's screen and a phone's, and what the graph's areas and colours say.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, test } from "node:test";
import {
  assertFigures,
  assertTableIs,
  button,
  colourAt,
  hover,
  open,
  page,
  painted,
  recordC,
  sampler,
  scratch,
  visit,
  writeProfile,
} from "./support.js";

const LAPTOP = { width: 1280, height: 720 };
const PHONE = { width: 390, height: 760 };
const chain = (length) => Array.from({ length }, (_, depth) => `f${depth}`).join(";");
/** Not a version manager's script, whose shells would take colours of their own. */
const python = `${execFileSync("python3", ["-c", "import sys; print(sys.executable)"])}`.trim();
const legend = () => page.locator("#legend li").allTextContents();

writeProfile("build.prof", [
  "process 100 2 make -j4",
  "note one thing",
  "note another",
  ...Array.from({ length: 40 }, (_, i) => [
    `process ${200 + i} ${i === 3 ? 1 : 0} cc1 file${i}.c`,
    `${200 + i} cc1 running ${1 + i} 1000 ${chain(40)}`,
  ]).flat(),
]);
recordC("kernel", `int main(void) { for (volatile int i = 0; i < 5e7;${" ".repeat(200)}) i++; }`);

afterEach(() => page.setViewportSize(LAPTOP));

test("the warnings and the timeline fold, and stay so after a reload", async () => {
  const rows = async () => (await page.locator("#flame-window").boundingBox()).height / 17;
  writeFileSync(join(scratch, "flawed"), "a;b 1\nno count\n");
  await open("html", "build.prof");
  assert((await rows()) >= 12, `${await rows()} rows`);
  await button("cc1: exit 1").click();
  const before = await rows();
  await page.click("#fold-timeline");
  await page.click("#fold-warnings");
  assert((await rows()) > before + 10, `${await rows()} rows, from ${before}`);
  await page.reload();
  assert((await page.isHidden("#lanes")) && (await page.locator(".note").first().isHidden()));
  assert.match(await page.innerText("#fold-warnings"), /\d notes/);
  assert.match(await page.innerText("#shown"), /Shares are of 4 ms/);

  await open("html", "flawed");
  await page.click("#fold-warnings");
  assert(await page.isHidden("#warnings"));
  assert.match(await page.innerText("#fold-warnings"), /\d warnings?/);
});

test("a failed process is scrolled to, by its button and by its address", async () => {
  const isInView = () =>
    page.getByLabel("process cc1 203").evaluate((box) => {
      const { x, y } = box.getBoundingClientRect();
      return document.elementFromPoint(x + 4, y + 4) === box;
    });
  await open("html", "build.prof");
  await page.click("#fold-timeline");
  await button("cc1: exit 1").click();
  assert(await isInView());
  await page.$eval("#lanes", (lanes) => (lanes.scrollTop = 0));
  await button("cc1: exit 1").click();
  assert(await isInView());
  await page.reload();
  await painted();
  assert(await isInView());
});

test("the end of a long source line can be scrolled to", async () => {
  await open("html", "kernel.prof");
  for (const size of [LAPTOP, PHONE]) {
    await page.setViewportSize(size);
    await visit("#select=main");
    const { end, callers } = await page.$eval("#details .body", (body) => {
      const text = document.createRange();
      text.selectNodeContents(body.querySelector(".source tbody td:last-child"));
      body.scrollLeft = body.scrollWidth;
      return {
        end: text.getBoundingClientRect().right,
        callers: body.firstChild.getBoundingClientRect().left - body.getBoundingClientRect().left,
      };
    });
    assert(end > size.width - 60 && end <= size.width, `the line ends at ${end}`);
    assert(callers >= 0, "the callers have scrolled away");
  }
});

test("on a phone, each call in view is indented past its caller", async () => {
  writeProfile("deep.prof", [`100 t running 9 1000 ${chain(60)}`]);
  await page.setViewportSize(PHONE);
  await open("html", "deep.prof");
  for (const name of ["f0", "f59"]) {
    await visit(`#tab=tree&select=${name}`);
    await painted();
    const lefts = await page.$eval("#tree", (tree) => {
      const { top, bottom } = tree.getBoundingClientRect();
      return [...tree.querySelectorAll(".twist")]
        .map((twist) => twist.getBoundingClientRect())
        .filter((box) => box.top > top + 22 && box.bottom < bottom)
        .map((box) => box.left);
    });
    assert(lefts.length > 10 && lefts.at(-1) < PHONE.width - 120, `${lefts}`);
    assert(
      lefts.every((left, row) => row === 0 || left >= lefts[row - 1] + 5),
      `${lefts}`,
    );
  }
});

test("calls that are too narrow to draw leave no blank, in either direction", async () => {
  const isBlank = async (...place) => (await colourAt(...place)).blue === 0;
  const narrow = Array.from({ length: 3000 }, (_, i) => `main;${i % 2 ? "a;" : ""}f${i} 1\n`);
  writeFileSync(join(scratch, "wide"), `main;a;b;hot 3000\n${narrow.join("")}`);
  await open("html", "wide");
  assert.equal((await hover(2, 90))[0], "1,500 calls too narrow to draw");
  assert(!(await isBlank(2, 99)) && (await isBlank(3, 99)));

  await visit("#direction=inverted");
  const [words, share] = await hover(1, 90);
  assert.equal(words, "3,000 calls too narrow to draw");
  assertFigures(share, 50);
  assert(!(await isBlank(1, 99)) && !(await isBlank(2, 99)));
  assert(!(await isBlank(3, 73)) && (await isBlank(3, 77)));
});

test("the legend names a runtime by its language, and gives no label twice", async () => {
  writeProfile("states.prof", ["100 t kernel 9 1000 main"]);
  await open("html", "kernel.prof", "states.prof");
  const labels = await legend();
  assert(labels.includes("kernel") && labels.includes("kernel (module)"), `${labels}`);

  sampler("record", "-o", "py.prof", "--", python, "-c", "for i in range(3000000): pass");
  await open("html", "py.prof");
  assert((await legend()).includes("Python") && !(await legend()).includes("JIT"));
});

test("an installed package has a colour of its own, and is hidden as report hides it", async () => {
  const work = "def work():\n    for i in range(2000000): pass\n";
  for (const name of ["jinja", "tables"]) {
    mkdirSync(join(scratch, "site-packages", name), { recursive: true });
    writeFileSync(join(scratch, "site-packages", name, "__init__.py"), work);
  }
  writeFileSync(
    join(scratch, "app.py"),
    "import sys\nsys.path.append('site-packages')\nimport jinja, tables\njinja.work()\ntables.work()\n",
  );
  sampler("record", "-o", "app.prof", "--", python, "-S", "app.py");
  await open("html", "app.prof");
  const colours = await page.$$eval("#legend li", (entries) =>
    Object.fromEntries(entries.map((li) => [li.textContent, li.firstChild.style.background])),
  );
  assert.equal(
    new Set([colours.Python, colours.jinja, colours.tables, undefined]).size,
    4,
    JSON.stringify(colours),
  );

  for (const filter of ["hide=jinja", "hide=[python]", "own-code"]) {
    await visit(`#${filter}`);
    await assertTableIs(`--${filter}`, "app.prof");
    assert(!(await legend()).includes("jinja"));
  }
});
