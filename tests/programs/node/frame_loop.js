// As workloads/frame_loop.c: frame_loop.js SECONDS PERIOD_US sleep|spin
const length = process.argv[2] * 1000;
const period = process.argv[3] / 1000;
const busy = process.argv[4] === "spin" ? period : period / 2;
const never = new Int32Array(new SharedArrayBuffer(4));

// Each gives the time in which it ran: a long gap between two readings was somebody else's.
function inUpdate(end) {
  let ran = 0;
  for (let last = performance.now(), now = last; now < end; last = now) {
    now = performance.now();
    if (now - last < 0.05) ran += now - last;
  }
  return ran;
}

function inRender(end) {
  let ran = 0;
  for (let last = performance.now(), now = last; now < end; last = now) {
    now = performance.now();
    if (now - last < 0.05) ran += now - last;
  }
  return ran;
}

const origin = performance.now();
let update = 0;
let render = 0;
for (let frame = origin; frame < origin + length; ) {
  update += inUpdate(frame + 0.3 * busy);
  render += inRender(frame + busy);
  if (busy < period) Atomics.wait(never, 0, 0, frame + period - performance.now());
  frame = origin + Math.floor((performance.now() - origin) / period + 1e-6) * period;
}
console.log("inUpdate", update / 1000);
console.log("inRender", render / 1000);
