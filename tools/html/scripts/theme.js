// Light or dark. It is the reader's choice and not the view's, so the browser keeps it, and neither
// Back nor a link changes it.

const THEME_KEY = "sampler-theme";

/**
 * @template Result
 * @param {(storage: Storage) => Result} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // a sandboxed frame, or a browser that is set to keep nothing
  }
}

function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => {
    const kept = withStorage((storage) => storage.getItem(THEME_KEY));
    update({ isDark: kept ? kept === "dark" : system.matches });
  };

  system.onchange = follow;
  byId("theme").onclick = () => {
    update({ isDark: !state.isDark });
    withStorage((storage) =>
      state.isDark === system.matches
        ? storage.removeItem(THEME_KEY)
        : storage.setItem(THEME_KEY, state.isDark ? "dark" : "light"),
    );
  };
  follow();
  watch(["isDark"], () => document.documentElement.classList.toggle("dark", state.isDark));
}
