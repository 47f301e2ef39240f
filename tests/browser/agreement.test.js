// On profiles of real programs, the page gives the answers of the command line.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import {
  allRowsOf,
  assertDiffIs,
  assertFigures,
  assertTableIs,
  button,
  open,
  page,
  pageFile,
  press,
  report,
  root,
  rowsOf,
  sampler,
  selectedName,
  visit,
} from "./support.js";

const source = join(root, "tests/browser/shop.cc");
const options = ["-std=c++17", "-g", "-O1", "-fno-optimize-sibling-calls", "-pthread"];
sampler("record", "-o", "build.prof", "--", "g++", ...options, source, "-o", "shop");
sampler("record", "-o", "cpu.prof", "--", "./shop", "5000000");
sampler("record", "--clock", "wall", "-o", "wall.prof", "--", "./shop", "5000000");

/** Each is an address, whose pairs are also options of `report`. */
const QUESTIONS = {
  "cpu.prof": [
    "",
    "own-code",
    "hide=libc",
    "hide=std::*&hide=spin&from=20ms",
    "hide=area&hide=shop::o?[a-e]&to=-10ms",
    "hide=shop&hide=libstdc++",
    "hide=*",
  ],
  "wall.prof": ["from=-100ms", "own-code&hide=[waiting]&from=10ms&to=-10ms", "hide=shop&hide=lib*"],
  "build.prof": ["process=as&own-code", "from=-60ms"],
};

for (const [file, questions] of Object.entries(QUESTIONS)) {
  test(`filters and hiding agree with report on ${file}`, async () => {
    await open("html", file);
    for (const address of questions) {
      const pairs = address.split("&").filter(Boolean);
      await visit(`#${address}`);
      await assertTableIs(...pairs.flatMap((pair) => `--${pair}`.split("=")), file);
    }
  });
}

test("each way to name a function hides what it does on the command line", async () => {
  const symbols = ["_ZN4shop5Shape4areaEv", "_ZN4shop4areaEi.cold", "_D4shop5Shape4areaFZi"];
  const names = [...symbols, "_Z4findIiEvT_", "_Z4findIlEvT_", "Shape.area", "area2", "a b"];
  const patterns = ["area", "shop", "Shape", "Shape.area", "shop::area", "find", "find<int>", "a"];
  const file = join(dirname(pageFile), "names.folded");

  writeFileSync(file, names.map((name, index) => `main;${name} ${2 ** index}\n`).join(""));
  await open("html", file);
  for (const typed of [...patterns, "a b", "area*", "*::area", "*<long>*", "?ind", "*(int)*"]) {
    await visit(`#hide=${encodeURIComponent(typed)}`);
    await assertTableIs("--hide", typed, file);
  }
});

test("a heap profile is in bytes, as in report", async () => {
  const file = join(dirname(pageFile), "heap.pb");
  const texts = ["", "inuse_space", "bytes", "grow"].map(
    (text) => `\x32${String.fromCharCode(text.length)}${text}`,
  );
  const sample = "\x12\x07\x08\x01\x10\x80\x80\xc0\x01"; // 3 MiB
  const code = "\x22\x06\x08\x01\x22\x02\x08\x01\x2a\x04\x08\x01\x10\x03";

  writeFileSync(file, `\x0a\x04\x08\x01\x10\x02${sample}${code}${texts.join("")}`, "latin1");
  await open("html", file);
  await assertTableIs(file);
  assert.match(await page.innerText("#facts"), /3\.00 MiB of inuse_space/);
  assert.equal((await allRowsOf("#functions"))[0].Bytes, "3.00 MiB");
});

test("the controls hide and show, and refuse what the command line does", async () => {
  await open("html", "cpu.prof");
  await page.getByLabel("Own code").check();
  await page.fill("#hide", "spin");
  await press("Enter");
  await assertTableIs("--own-code", "--hide", "spin", "cpu.prof");
  await button("Show spin again").click();
  await assertTableIs("--own-code", "cpu.prof");

  await page.fill("#hide", "nonesuch");
  await press("Enter");
  assert.match(await page.innerText("#problems"), /nonesuch” matches no function or module/);
  for (const [ends, complaint] of [
    ["from=0.2&to=0.1", /later than/],
    ["from=-1&to=-2", /later than/],
    ["to=soon", /not a time/],
  ]) {
    await visit(`#${ends}`);
    assert.match(await page.innerText("#problems"), complaint);
    assert.equal(await page.getAttribute("#to", "aria-invalid"), "true");
  }
});

test("callers and callees are report's, in recursion too", async () => {
  await open("html", "cpu.prof");
  for (const name of ["odd", "even", "spin"]) {
    await visit(`#select=${name}`);
    for (const title of ["Callers", "Callees"]) {
      const { calls } = report(`--${title.toLowerCase()}`, name, "cpu.prof");
      const wanted = calls.filter(({ parent }) => parent === 1);
      const more = page.locator(`[aria-label=${title}] .link`);
      if (await more.count()) await more.click();
      const rows = (await rowsOf(`[aria-label=${title}]`)).filter((row) => row.name);
      assert.deepEqual(rows.map((row) => row.name).sort(), wanted.map((call) => call.name).sort());
      for (const row of rows)
        assertFigures(row[""], wanted.find((call) => call.name === row.name).total_percent);
    }
  }
});

test("no two rows are alike, and a search for a name as it is shown selects it", async () => {
  await open("html", "cpu.prof");
  const names = (await allRowsOf("#functions")).map((row) => row.Function);
  assert.equal(new Set(names).size, names.length);
  const shortened = names.filter((name) => name.startsWith("std::")).slice(0, 4);
  for (const name of ["shop::area(int)", "shop::area(double)", ...shortened]) {
    await page.fill("#search", name);
    await press("Enter");
    assert.equal(await selectedName(), name);
  }
});

test("the source says what it leaves out, and shows it when asked", async () => {
  const { total_percent } = report("cpu.prof").functions.find(({ name }) =>
    name.includes("checkout"),
  );
  const shares = async () =>
    (await rowsOf("[aria-label='Hot lines']"))
      .filter((row) => row.Total)
      .map((row) => parseFloat(row.Total));
  await open("html", "--no-source", "cpu.prof");
  await visit("#select=checkout");
  const sum = (await shares()).reduce((a, b) => a + b);
  assert(Math.abs(sum - total_percent) < 13 * 0.051, `${sum}, not ${total_percent}`);
  await page.getByRole("button", { name: /more lines?…/ }).click();
  assert((await shares()).length > 12);
  assert.equal(await page.locator("tfoot").count(), 0);
});

test("a diff of real runs is diff's, and has source unless that is declined", async () => {
  sampler("compare", "--runs", "3", "-o", "runs", "./shop 1000000", "./shop 60000000");
  const sides = ["runs/before", "runs/after"];
  const hotLine = "sink = sink * 0.25 + 2;";

  await open("diff", "--html", ...sides);
  await assertDiffIs(...sides);
  await visit("#select=parse");
  assert((await page.textContent("[aria-label='Hot lines']")).includes(hotLine));
  sampler("diff", "--html", "--no-source", "-o", pageFile, ...sides);
  assert(!readFileSync(pageFile, "utf8").includes(hotLine));
});
