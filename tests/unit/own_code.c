/* Whose code is whose, on names, files and paths as the real compilers and runtimes give them. */
#include "model/own_code.h"

#include "base/text.h"
#include "model/packages.h"
#include "model/shown_names.h"
#include "support/suite.h"

#define LIB "/usr/lib/x86_64-linux-gnu/"
#define CRATES "/home/ann/.cargo/registry/src/index.crates.io-6f17d22bba15001f/"
#define RUSTC "/rustc/59807616e1fa2540724bfbac14d7976d7e4a3860/library/"

enum { OWN, LIBRARY, MOST_FUNCTIONS = 10 };

/* Each row is one profile. */
static const struct example {
    int owner;
    const char *name, *binary, *file;
} profiles[][MOST_FUNCTIONS] = {
    {{OWN, "main", "/home/ann/app", "/home/ann/app.c"},
     {OWN, "free", "/home/ann/app", "/home/ann/pool.c"},
     {OWN, "helper", "/usr/local/lib/libmine.so", ""},
     {OWN, NAME_KERNEL, "", ""},
     {LIBRARY, "deflate", LIB "libz.so.1", ""},
     {LIBRARY, "sqlite3_step", LIB "libsqlite3.so.0", ""},
     {LIBRARY, "qsort", "/opt/toolchain/libc.so.6", "stdlib/qsort.c"},
     {LIBRARY, "deflate@plt", "/home/ann/app", ""}},
    {{OWN, "std::hash<Row>::operator()(Row const&) const", "/app", "/src/row.h"},
     {OWN, "std::vector<int> app::load<int>(int)", "/app", ""},
     {OWN, "core::Engine::step()", "/app", ""},
     {LIBRARY, "void std::sort<int*>(int*, int*)", "/app", ""},
     {LIBRARY, "operator()", "/app", "/opt/gcc/include/c++/14/bits/stl_algo.h"},
     {LIBRARY, "boost::hash_value(int)", "/app", "/usr/include/boost/hash.hpp"}},
    {{OWN, "main", "/usr/bin/sqlite3", ""},
     {OWN, "sqlite3_step", LIB "libsqlite3.so.0", ""},
     {OWN, "toplev::main(int, char**)", "/usr/lib/gcc/x86_64-linux-gnu/12/cc1", ""},
     {OWN, "m_main", "/usr/bin/m", ""},
     {LIBRARY, "pow", LIB "libm.so.6", ""},
     {LIBRARY, "readline", LIB "libreadline.so.8", ""}},
    {{LIBRARY, "std::rt::lang_start", "/app", RUSTC "std/src/rt.rs"},
     {LIBRARY, "<usize>::unchecked_add", "/app", RUSTC "core/src/num/uint_macros.rs"},
     {LIBRARY, "hashbrown::map::make_hash", "/app", "/rust/deps/hashbrown-0.16.1/src/map.rs"},
     {LIBRARY, "<alloc::vec::Vec<T> as core::clone::Clone>::clone", "/app", ""},
     {LIBRARY, "<&T as core::fmt::Debug>::fmt", "/app", ""},
     {OWN, "<app::Book as core::fmt::Display>::fmt", "/app", ""},
     {LIBRARY, "serde::de::parse", "/app", CRATES "serde-1.0.9/src/de.rs"}},
    {{LIBRARY, "runtime.main", "/app", "/usr/lib/go/src/runtime/proc.go"},
     {LIBRARY, "encoding/json.(*encodeState).marshal", "/app", "encoding/json/encode.go"},
     {LIBRARY, "slices.SortFunc[go.shape.[]example.com/m.Row]", "/app", ""},
     {OWN, "main.order.func1", "/app", "/src/main.go"},
     {OWN, "go.uber.org/zap.New", "/app", ""},
     {OWN, "sorter.Run", "/app", ""}},
    {{LIBRARY, "java.util.TreeMap.merge", "", "java/util/TreeMap.java"},
     {LIBRARY, "Compile::Optimize()", "/opt/jdk/lib/server/libjvm.so", ""},
     {OWN, "javafoo.Main.main", "", "javafoo/Main.java"}},
    {{LIBRARY, "formatRaw", "", "node:internal/util/inspect"},
     {LIBRARY, "Builtins_JSEntry", "/home/ann/.nvm/bin/node", ""},
     {OWN, "sort.byName", "", "/src/a.js"}},
    {{LIBRARY, "dumps", "", "/usr/lib/python3.12/json/__init__.py"},
     {LIBRARY, "_find_and_load", "", "<frozen importlib._bootstrap>"},
     {LIBRARY, "_PyEval_EvalFrameDefault", "/usr/bin/python3.12", ""},
     {LIBRARY, "concatenate", "", "<__array_function__ internals>"},
     {OWN, "<module>", "", "<string>"},
     {LIBRARY, "get", "", "/venv/lib/python3.12/site-packages/requests/api.py"},
     {OWN, "<module>", "", "/src/a.py"}},
    {{OWN, "Py_BytesMain", "/usr/bin/python3.11", ""},
     {OWN, "_PyEval_EvalFrameDefault", LIB "libpython3.11.so.1.0", ""}},
};

static uint32_t add_example(struct profile *profile, const struct example *example)
{
    const uint32_t function =
        profile_function(profile, (struct function){.name = example->name,
                                                    .module = text_base_name(example->binary),
                                                    .file = example->file});

    profile_location(
        profile, (struct location){
                     .module = profile_module(profile, (struct module){.path = example->binary}),
                     .frame = profile_frame(profile, (struct frame){.function = function})});
    return function;
}

START_TEST(libraries_are_told_from_own_code)
{
    const struct example *examples = profiles[_i];
    uint32_t functions[MOST_FUNCTIONS];
    struct profile profile;
    size_t count = 0;

    profile_init(&profile);
    for (; count < MOST_FUNCTIONS && examples[count].name; count++)
        functions[count] = add_example(&profile, &examples[count]);
    packages_assign(&profile);
    shown_names_choose(&profile);
    bool *libraries = library_functions(&profile);
    for (size_t i = 0; i < count; i++)
        ck_assert_msg(libraries[functions[i]] == (examples[i].owner == LIBRARY), "%s is misjudged",
                      examples[i].name);
    free(libraries);
    profile_free(&profile);
}
END_TEST

static const struct {
    const char *module, *name, *binary, *file;
} modules[] = {
    {"flask", "f", "[python]", "/usr/lib/python3/dist-packages/flask/json/tag.py"},
    {"six", "f", "[python]", "/venv/lib/python3.12/site-packages/six.py"},
    {"numpy", "f", "/venv/site-packages/numpy.libs/libopenblas-r0.3.so", "kernel/gemm.c"},
    {"ruff", "f", "/venv/site-packages/tool/bin/ruff", ""},
    {"[python]", "f", "[python]", "/home/ann/my-site-packages/a/b.py"},
    {"qs", "f", "[jit]", "/app/node_modules/express/node_modules/qs/lib/parse.js"},
    {"@babel/core", "f", "[jit]", "/a/node_modules/.pnpm/x@7/node_modules/@babel/core/index.js"},
    {"sharp", "f", "/app/node_modules/sharp/build/sharp.node", ""},
    {"acorn", "f", "[jit]", "/usr/share/nodejs/acorn/dist/acorn.js"},
    {"sha-1", "f", "/app", CRATES "sha-1-0.10.1-rc.1/src/lib.rs"},
    {"tokio", "f", "/app", "/cargo/git/checkouts/tokio-377c595163f99a10/dfe252d/src/lib.rs"},
    {"rg", "rg::main", "/bin/rg", CRATES "ripgrep-14.1.0/crates/core/main.rs"},
    {"github.com/BurntSushi/toml", "f", "/app",
     "/home/a.b/go/pkg/mod/github.com/!burnt!sushi/toml@v1.3.2/lex.go"},
    {"gopkg.in/yaml.v3", "f", "/app", "gopkg.in/yaml.v3@v3.0.1/decode.go"},
    {"golang.org/x/net", "f", "/app", "/src/vendor/golang.org/x/net/http2/frame.go"},
    {"app", "f", "/app", "/go/pkg/mod/golang.org/toolchain@v0.0.1-go1.22.0/src/sort/sort.go"},
    {"hey", "main.main", "/hey", "/go/pkg/mod/github.com/rakyll/hey@v0.1.4/hey.go"},
    {"jackson-core", "f", "[jvm]", "jackson-core-2.15.2.jar!/com/fasterxml/Parser.java"},
};

START_TEST(a_package_is_a_module)
{
    struct profile profile;

    profile_init(&profile);
    const uint32_t id = add_example(
        &profile, &(struct example){0, modules[_i].name, modules[_i].binary, modules[_i].file});
    packages_assign(&profile);
    ck_assert_str_eq(profile.functions.items[id].module, modules[_i].module);
    profile_free(&profile);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("own code");

    tcase_add_loop_test(add_case(suite, "rules"), libraries_are_told_from_own_code, 0,
                        COUNT(profiles));
    tcase_add_loop_test(add_case(suite, "packages"), a_package_is_a_module, 0, COUNT(modules));
    return suite;
}
