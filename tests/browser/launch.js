// Starts the browser that TEST_BROWSER names: chromium, which is the default, or firefox.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";

const BROWSERS = {
  chromium: {
    driver: chromium,
    programs: ["chromium", "chromium-browser"],
    options: { args: ["--disable-gpu"] },
  },
  // This channel is Firefox as it is shipped, driven by WebDriver BiDi.
  firefox: {
    driver: firefox,
    programs: ["firefox-esr", "firefox"],
    options: { channel: "moz-firefox" },
  },
};

/** A browser wants a home that it can write to. */
export function launch(home) {
  const name = process.env.TEST_BROWSER ?? "chromium";
  const { driver, programs, options } = BROWSERS[name];
  const setting = name.toUpperCase();
  const places = process.env.PATH.split(delimiter).flatMap((folder) =>
    programs.map((program) => join(folder, program)),
  );
  const executablePath = (process.env[setting] ? [process.env[setting]] : places).find(existsSync);

  assert(executablePath, `The browser tests need ${programs[0]} on the PATH, or in ${setting}.`);
  return driver.launch({ ...options, executablePath, env: { ...process.env, HOME: home } });
}
