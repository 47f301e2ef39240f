# The page and the exports, in real browsers. `make browser-deps` installs all that they need; CHROMIUM
# and FIREFOX can name other browsers. `make test-browser-NAME` runs one NAME.test.js in Chromium, and
# `make test-firefox-NAME` in Firefox.

BROWSER_SUITES := $(patsubst tests/browser/%.test.js,%,$(wildcard tests/browser/*.test.js))
WIDE_TESTS += $(BROWSER_SUITES:%=test-browser-%)
WIDE_TESTS += $(patsubst %,test-firefox-%,$(filter-out exports,$(BROWSER_SUITES)))
BROWSER_PACKAGES := nodejs=node npm=npm chromium=chromium firefox-esr=firefox-esr fonts-dejavu-core python3

NPM_PROGRAMS := tests/browser/node_modules/.bin
NPM_IS_READY := (cd tests/browser && npm ls >/dev/null 2>&1)

.PHONY: browser-deps have-browser-deps check-javascript

browser-deps: test-deps
	@.ci/install-missing $(BROWSER_PACKAGES)
	@$(NPM_IS_READY) || (cd tests/browser && npm ci --ignore-scripts --no-audit --no-fund)

have-browser-deps:
	@command -v node >/dev/null || { echo "The browser tests need Node 18 or later." >&2; exit 1; }
	@test -e $(NPM_PROGRAMS)/playwright-core || \
	    { echo "The npm packages of tests/browser are missing: run make browser-deps." >&2; exit 1; }

check-javascript: have-browser-deps
	$(NPM_PROGRAMS)/tsc --project tests/browser
	$(NPM_PROGRAMS)/tsc --allowJs --checkJs --noEmit --strict --skipLibCheck --target es2022 --types node \
	    --module nodenext --typeRoots tests/browser/node_modules/@types demo/split.js \
	    tests/programs/node/scenes.js
	$(NPM_PROGRAMS)/prettier --check --print-width 100 tools/html/scripts/*.js tools/html/styles/*.css \
	    tests/browser/*.js

build/tests/browser/write_profile: build/obj/test/tests/browser/write_profile.o \
                                   build/obj/test/support.a
	@mkdir -p $(@D)
	$(CC) $^ -lz -o $@

BROWSER_TEST_NEEDS := have-browser-deps all build/demo/split build/tests/browser/write_profile

test-browser-%: $(BROWSER_TEST_NEEDS)
	@node --test-reporter=spec tests/browser/$*.test.js

test-firefox-%: $(BROWSER_TEST_NEEDS)
	@TEST_BROWSER=firefox node --test-reporter=spec tests/browser/$*.test.js
