// JavaScript for the profiler to watch: node scenes.js SCENE
'use strict';

const { fork } = require('node:child_process');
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
  worker() {
    new Worker(__filename, { argv: ['burn'], execArgv: process.execArgv, env: { ...process.env } });
  },
  child() {
    fork(__filename, ['burn']);
  },
};

scenes[process.argv[2]]();
