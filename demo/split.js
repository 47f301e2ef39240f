// split.c in JavaScript: three identical busy functions, called at random 40%, 50% and 10% of the
// time. At the end it prints the split that it really ran.
//
//     node split.js [SECONDS [SLICE_MILLISECONDS]]
'use strict';

const seconds = Number(process.argv[2] ?? 10);
const slice = Number(process.argv[3] ?? 500);

function firstMethod() {
  const end = Date.now() + slice;
  while (Date.now() < end);
}

function secondMethod() {
  const end = Date.now() + slice;
  while (Date.now() < end);
}

function thirdMethod() {
  const end = Date.now() + slice;
  while (Date.now() < end);
}

/** @returns {number} the CPU time that the process has used, in seconds */
function cpuSeconds() {
  const usage = process.cpuUsage();
  return (usage.user + usage.system) / 1e6;
}

const methods = [firstMethod, secondMethod, thirdMethod].map((run) => ({ run, spent: 0 }));
let total = 0;

while (total < seconds) {
  const roll = Math.random();
  const method = methods[roll < 0.4 ? 0 : roll < 0.9 ? 1 : 2];
  const start = cpuSeconds();
  method.run();
  const took = cpuSeconds() - start;
  method.spent += took;
  total += took;
}

for (const { run, spent } of methods) {
  const percent = ((100 * spent) / total).toFixed(1);
  console.log(`${run.name.padEnd(12)} ${spent.toFixed(3).padStart(7)} s ${percent.padStart(5)}%`);
}
