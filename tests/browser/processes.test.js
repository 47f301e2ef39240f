// The timeline's rows: programs, processes, threads and labels.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTableIs, button, fragment, open, page, visit, writeProfile } from "./support.js";

const compilers = Array.from({ length: 40 }, (_, i) => [
  `process ${200 + i} ${i === 3 ? 1 : 0} cc1 -quiet -O2 file${i}.c`,
  `${200 + i} cc1 running ${1 + i} 1000 main;pass${i % 3}`,
]);
writeProfile("build.prof", [
  "process 100 2 make -j4",
  "100 make running 5 1000 main;plan",
  ...compilers.flat(),
  "process 300 0 ld -o app",
  "300 ld running 30 1000 main;link",
  "301 helper running 20 1000 merge",
  "301 helper waiting 1 70000 idle",
  "process 400 0 true",
]);

const rows = () =>
  page.$$eval("#rows .who", (all) => all.map((row) => row.innerText.replace(/\s+/g, " ").trim()));
const row = (text) => page.locator("#rows .who", { hasText: text }).first();
const clickName = (text) => row(text).locator(".name").click();

test("a build is summed by program, busiest first, with commands and endings", async () => {
  await open("html", "build.prof");
  assert.deepEqual(await rows(), [
    "cc1 40 processes 1 failed 820 ms 0 s waiting",
    "ld 300 -o app exit 0 50 ms 70 ms waiting",
    "ld 300 30 ms 0 s waiting",
    "helper 301 20 ms 70 ms waiting",
    "make 100 -j4 exit 2 5 ms 0 s waiting",
    "true 400 exit 0 0 s 0 s waiting",
  ]);
  await row("cc1").locator(".twist").click();
  assert.equal((await rows())[1], "cc1 239 … file39.c exit 0 40 ms 0 s waiting");
  await button("10 more, with 55 ms…").click();
  assert.equal((await rows()).length, 46);
  assert.match(await page.evaluate(() => document.activeElement.textContent), /file9.c/);
});

test("one click narrows to a program, a process or a thread, and ticks add up", async () => {
  await open("html", "build.prof");
  for (const [text, address, ...filter] of [
    ["cc1", "#program=cc1", "--process", "cc1"],
    ["-o app", "#program=ld", "--process", "300"],
    ["helper", "#thread=301", "--thread", "301"],
  ]) {
    await clickName(text);
    assert.equal(await fragment(), address);
    await assertTableIs(...filter, "build.prof");
  }
  await page.getByLabel("process make").check();
  await assertTableIs("--thread", "301", "--thread", "100", "build.prof");
  await clickName("true");
  await assertTableIs("--process", "true", "build.prof");
  await clickName("true");
  await assertTableIs("build.prof");
});

test("failures are in the header, and lead to their commands", async () => {
  await open("html", "build.prof");
  assert.deepEqual(await page.locator("header .failed").allTextContents(), [
    "ended: exit 2",
    "cc1: exit 1",
  ]);
  await button("cc1: exit 1").click();
  assert.equal(
    await page.textContent("#command"),
    "process 203 · ended: exit 1 · cc1 -quiet -O2 file3.c",
  );
  assert(await page.getByLabel("process cc1 203").isChecked());
  await assertTableIs("--process", "203", "build.prof");
});

test("times and their order follow the filters", async () => {
  await open("html", "build.prof");
  await visit("#from=-100.5ms&to=-20ms");
  assert.deepEqual((await rows()).slice(0, 3), [
    "ld 300 -o app exit 0 31 ms 50 ms waiting",
    "helper 301 20 ms 50 ms waiting",
    "ld 300 11 ms 0 s waiting",
  ]);
});

test("labels filter as --label does: any value of a key, and every key", async () => {
  writeProfile("labels.prof", [
    "labels route=/a tenant=x",
    "100 app running 40 1000 main;first",
    "labels route=/b tenant=x",
    "100 app running 30 1000 main;second",
    "labels route=/a tenant=y",
    "100 app running 20 1000 main;third",
    "labels ",
    "100 app running 10 1000 main;fourth",
  ]);
  await open("html", "labels.prof");
  await clickName("/a");
  await assertTableIs("--label", "route=/a", "labels.prof");
  await page.getByLabel("label x").check();
  assert.equal(await fragment(), "#label=route=/a;tenant=x");
  await assertTableIs("--label", "route=/a", "--label", "tenant=x", "labels.prof");
  assert.deepEqual(await rows(), [
    "route 2 values 70 ms",
    "/a 40 ms",
    "/b 30 ms",
    "tenant 2 values 60 ms",
    "x 40 ms",
    "y 20 ms",
    "app 100 40 ms",
  ]);
  await visit("#label=route=/a&label=route=/b");
  await assertTableIs("--label", "route=/a", "--label", "route=/b", "labels.prof");
});

test("only the selected samples that are in step with the tick widen the margins", async () => {
  writeProfile("step.prof", [
    "100 app running 300 1000 main;first",
    "100 app running 100 1000 main;second",
    "101 timer in-step 150 1000 tick;first",
    "101 timer running 150 1000 tick;second",
  ]);
  await open("html", "step.prof");
  assert.match(await page.innerText("#warnings"), /in lockstep/);
  for (const filter of ["thread=app", "thread=timer", "from=500ms"]) {
    await visit(`#${filter}`);
    await assertTableIs(`--${filter}`, "step.prof");
  }
});
