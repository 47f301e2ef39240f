// Each export, opened in speedscope, shows the split that our report gives.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { page, recordDemo, report, sampler, scratch, writeProfile } from "./support.js";

const speedscope = new URL("node_modules/speedscope/dist/release/index.html", import.meta.url);

recordDemo("demo.prof");
const { functions, samples } = report("demo.prof");

for (const [format, file] of [
  ["folded", "demo.txt"],
  ["pprof", "demo.pb.gz"],
  ["cpuprofile", "demo.cpuprofile"],
]) {
  test(`speedscope shows our split from ${format}`, async () => {
    sampler("export", "--format", format, "-o", file, "demo.prof");
    await page.goto(speedscope.href);
    await page.setInputFiles("#file", join(scratch, file));
    await page.getByText("Sandwich").click();

    for (const name of ["firstMethod", "secondMethod", "thirdMethod"]) {
      const row = await page.locator("tr", { hasText: name }).textContent();
      const wanted = functions.find((candidate) => candidate.name === name).total_percent;
      // It shows whole percentages; and of our formats, only pprof has times that are not rounded.
      const tolerance = 0.5 + (format === "pprof" ? 0.01 : 500 / samples);
      assert(
        Math.abs(row.match(/\(([\d.]+)%\)/)[1] - wanted) <= tolerance,
        `${row}, not ${wanted}%`,
      );
    }
  });
}

test("in a cpuprofile, times, samples and hit counts all give the same shares", () => {
  writeProfile("mixed.prof", [
    "100 app running 30 1000 main;compute",
    "101 worker running 20 1000 work",
    "100 app kernel 5 4000 main;read",
    "100 app running 30 1000 main;compute",
  ]);
  const recording = JSON.parse(sampler("export", "--format", "cpuprofile", "mixed.prof"));
  const { nodes, samples, timeDeltas } = recording;

  assert(recording.startTime > 0, "DevTools would show nothing");
  assert.equal(recording.endTime - recording.startTime, 100_000);
  assert.equal(timeDeltas.length, samples.length);
  for (const [name, ms] of [
    ["compute", 60],
    ["work", 20],
    ["[kernel]", 20],
    ["main", 0],
  ]) {
    const { id, hitCount } = nodes.find(({ callFrame }) => callFrame.functionName === name);
    const lengths = samples.flatMap((sample, i) => (sample === id ? [timeDeltas[i + 1]] : []));
    assert.deepEqual(
      [hitCount, lengths.length, lengths.reduce((a, b) => a + b, 0)],
      [ms, ms, ms * 1000],
    );
  }
});

test("a cpuprofile's times are exact in milliseconds, as DevTools needs", () => {
  const { timeDeltas } = JSON.parse(sampler("export", "--format", "cpuprofile", "demo.prof"));
  assert(timeDeltas.length > samples / 2 && timeDeltas.every((us) => us % 125 === 0));
});
