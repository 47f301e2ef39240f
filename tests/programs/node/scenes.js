// JavaScript for the profiler to watch: node scenes.js SCENE
'use strict';

const { fork } = require('node:child_process');
const { runInThisContext } = require('node:vm');
const { Worker } = require('node:worker_threads');

/**
 * Goes through V8's tiers, one of which it enters in the middle of its loop.
 * @param {number} rounds
 */
function climb(rounds) {
  let sum = 0;
  for (let i = 0; i < rounds; i++) sum = (sum * 31 + i) | 0;
  return sum;
}

function burn() {
  const start = process.cpuUsage();
  climb(2e7);
  while (process.cpuUsage(start).user < 400e3) for (let i = 0; i < 1000; i++) climb(1000);
}

/**
 * Calls a function that lies far down in a script, with 0 or more than 75 captured variables.
 * @param {string} file
 * @param {string} name
 * @param {number} variables
 */
function runFarDown(file, name, variables) {
  const names = Array.from({ length: variables }, (_, i) => `v${i}`);
  const body = `${names.map((it) => `let ${it} = 1;`).join('')} burn(); return () => [${names}];`;
  const source = `${'// filler\n'.repeat(30000)}const o = {}; o.${name} = function (burn) { ${body} }`;
  runInThisContext(`{${source}}`, { filename: file, lineOffset: 7 })(burn);
}

/** @param {() => unknown} made */
const callsOdd = (made) => made();
/** @param {() => unknown} made */
const callsEven = (made) => made();

/** @type {Record<string, () => unknown>} */
const scenes = {
  burn,
  // Prints all that the program can see of how it was started.
  self() {
    console.log(process.execArgv, process.argv.slice(2), process.env.NODE_OPTIONS);
  },
  cacheTag() {
    console.log(require('node:v8').cachedDataVersionTag());
    burn();
  },
  farDown() {
    runFarDown('/narrow.js', 'café', 0);
    runFarDown('/wide €.js', '𝒳', 100);
  },
  // Each function is garbage at once, so that later ones get its addresses.
  compiles() {
    for (let i = 0; i < 400; i++) {
      const name = i % 2 ? 'odd' : 'even';
      const loop = 'let s = 0; for (let i = 0; i < 2e4; i++) s += [i].length; return s';
      const made = runInThisContext(`(function ${name}() { ${loop} }) // ${i}`);
      (i % 2 ? callsOdd : callsEven)(made);
      if (i % 20 === 0) globalThis.gc?.();
    }
  },
  map() {
    console.log(require('node:fs').existsSync(`/tmp/perf-${process.pid}.map`));
  },
  matches() {
    for (let i = 0; i < 300; i++) /(a+)+b/.test('a'.repeat(18));
  },
  worker() {
    new Worker(__filename, { argv: ['burn'], execArgv: process.execArgv, env: { ...process.env } });
  },
  // Fills the addresses near V8's own code, so that the worker's code lies far from it.
  distantWorker() {
    const filler = Array.from({ length: 64 }, () => new ArrayBuffer(64 << 20));
    const resourceLimits = { maxOldGenerationSizeMb: 8192 };
    new Worker(__filename, { argv: ['burn'], resourceLimits }).on('exit', () => filler);
  },
  child() {
    fork(__filename, ['burn']);
  },
};

scenes[process.argv[2]]();
