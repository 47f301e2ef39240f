// measure.js PAGE: how long the page takes to open, and to answer each kind of click.
import { pathToFileURL } from "node:url";
import { launch } from "./launch.js";

const REPEATS = Number(process.env.REPEATS ?? 5);

/** In this order, each in the view that the last one left. */
const CLICKS = {
  "select a function": "#functions [aria-rowindex='4']",
  "sort the table": "#functions th:nth-child(3) button",
  "go to a caller": "[aria-label=Callers] button",
  zoom: "#flame-canvas",
  "reset the zoom": "#reset-zoom",
  "unfold a program": "#rows .twist",
  "narrow to a program": "#rows .program .name",
  "narrow to a process": "#rows .process .name",
  "show all": "#clear-filters",
  "open the call tree": "#tabs button:last-child",
  invert: "#direction button:last-child",
  "hide a function": ".actions button",
};

const browser = await launch(process.cwd());
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });

/** In ms since the page was asked for. */
const defineNextFrame = () =>
  (window.nextFrame = () =>
    new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))));

async function timeOpening() {
  await page.goto("about:blank");
  await page.goto(pathToFileURL(process.argv[2]).href);
  await page.evaluate(defineNextFrame);
  return page.evaluate(() => nextFrame());
}

async function timeClick(selector) {
  await page.evaluate(() => {
    const onClick = ({ timeStamp }) => (window.answer = nextFrame().then((at) => at - timeStamp));
    window.answer = Promise.resolve(NaN);
    addEventListener("click", onClick, { capture: true, once: true });
  });
  await page.click(selector, selector === CLICKS.zoom ? { position: { x: 99, y: 80 } } : {});
  return page.evaluate(() => answer);
}

const times = Object.fromEntries(["open", ...Object.keys(CLICKS)].map((name) => [name, []]));
for (let repeat = 0; repeat < REPEATS; repeat++) {
  times.open.push(await timeOpening());
  for (const [name, selector] of Object.entries(CLICKS))
    times[name].push(await timeClick(selector));
}
await browser.close();

for (const [name, all] of Object.entries(times)) {
  all.sort((a, b) => a - b);
  const figures = [all[all.length >> 1], all.at(-1)].map((ms) => ms.toFixed(0).padStart(6));
  console.log(`  ${name.padEnd(22)}${figures.join("")}`);
}
