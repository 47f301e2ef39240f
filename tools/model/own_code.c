#include "model/own_code.h"

#include <string.h>

#include "base/pattern.h"
#include "base/text.h"

/* A binary's path, a source file and a short name: an extended regular expression for each. glibc
 * tries ^a|^b at every place of a text, and ^(a|b) only at its start. */
struct traits {
    const char *binary, *file, *name;
};

static const struct rule {
    /* A profile that has such a function has code in the language. Only then is an interpreter not
     * the program itself, and is core:: or sort. not a name that the user chose. */
    struct traits sign;
    struct traits library;
} rules[] = {
    /* C and C++, and so what all others stand on. */
    {{.binary = "."},
     {.binary = "(^|/)(lib(c|m|mvec|dl|rt|pthread|gcc_s|gomp|(std)?c\\+\\+(abi)?|sampler(-jvm)?)"
                "\\.so|ld-(linux|musl)|linux-vdso|\\[vdso])",
      .file = "^/usr/include/|/include/c\\+\\+/|/libstdc\\+\\+-v3/|/lib/(gcc|clang)/.*/include/",
      .name = "^((std|__gnu_cxx|__cxxabiv1)::|operator (new|delete)|_(_libc|_GI|_cxa|IO|dl|int)_|"
              "__(mem|str).*_(sse|avx|evex|generic|(a|no)?simd|sve|mops)|(_start|start_thread|"
              "clone3|[mc]alloc|realloc|free|mem(cpy|move|set|cmp))$)|@plt$"}},
    /* Rust */
    {{.file = "^/rustc/", .name = "^std::(rt|sys|sys_common)::"},
     {.binary = "/libstd-[0-9a-f]+\\.so$",
      .file = "^/rustc/|^/rust/deps/|/rustlib/src/",
      .name = "^(<.* as )?(std|core|alloc|hashbrown)::|^__r(ust|dl)"}},
    /* Go, where a file's path does not show which packages came with the compiler. */
    {{.name = "^runtime\\.(main|goexit|mcall|mstart|systemstack|mallocgc)$"},
     {.name =
          "^((archive|bufio|bytes|cmp|compress|container|context|crypto|database|debug|encoding|"
          "errors|flag|fmt|go|hash|html|image|index|internal|io|iter|log|maps|math|mime|net|os|"
          "path|reflect|regexp|runtime|slices|sort|strconv|strings|sync|syscall|testing|text|"
          "time|unicode|unique|vendor)(/|\\.[^/[]*(\\[|$))|(cmp|memeq|indexbyte|aeshash)body$)"}},
    /* Java, likewise. */
    {{.file = "\\.(java|kt|scala)$", .name = "^java[./]lang[./]"},
     {.binary = "/(java|lib(jvm|jli|java|jimage|nio|net|zip|verify)\\.so)$",
      .name = "^(java|javax|jdk|sun|com[./]sun)[./]|\\$\\$Lambda|^\\[JVM "}},
    /* Node.js */
    {{.file = "^node:"},
     {.binary = "/(node|nodejs|libnode\\.so[.0-9]*)$",
      .file = "^node:",
      .name = "^(Builtin|BytecodeHandler|Stub|RegExp):|^\\[regular expression]$"}},
    /* Python. A library that generates code names it as in <frozen os> or <werkzeug routing>. */
    {{.file = "\\.py$|^<frozen "},
     {.binary = "/(python[.0-9t]*$|libpython[23]|lib-dynload/)",
      .file = "/lib(64)?/python[23][.0-9t]*/[^-/]*(/|$)|^<[^>]* "}},
};

/* A rule's expressions. Each is compiled when it is first needed, and kept. */
static struct compiled {
    regex_t traits[3];
    bool has[3];
} compiled_signs[LENGTH(rules)], compiled_libraries[LENGTH(rules)];

/* Many functions share a file or a binary, so each of the profile's texts is tried once. */
static bool matches(const regex_t *regex, text_map *verdicts, const char *text)
{
    enum { UNTRIED, NO, YES };
    unsigned *verdict = text_map_at(verdicts, text);

    if (*verdict == UNTRIED)
        *verdict = regexec(regex, text, 0, NULL, 0) == 0 ? YES : NO;
    return *verdict == YES;
}

/* Sets the flag of each function that has one of the traits, and returns whether any has. Where
 * files are a trait, they overrule names: a std::hash for the user's type is the user's. */
static bool flag_matching(const struct traits *functions, size_t count, struct traits wanted,
                          struct compiled *compiled, bool *flags)
{
    const char *const patterns[] = {wanted.binary, wanted.file, wanted.name};
    bool is_found = false;

    for (size_t trait = 0; trait < LENGTH(patterns); trait++) {
        regex_t *regex = &compiled->traits[trait];
        text_map verdicts = {0};
        if (patterns[trait] && !compiled->has[trait])
            compiled->has[trait] = pattern_compile(regex, patterns[trait], REG_NOSUB);
        if (!compiled->has[trait])
            continue;
        for (size_t id = 1; id < count && (flags || !is_found); id++) {
            const struct traits *it = &functions[id];
            const char *const texts[] = {it->binary, it->file,
                                         wanted.file && *it->file ? "" : it->name};
            if (!*texts[trait] || !matches(regex, &verdicts, texts[trait]))
                continue;
            is_found = true;
            if (flags)
                flags[id] = true;
        }
        array_free(&verdicts);
    }
    return is_found;
}

static bool is_installed(const char *path)
{
    path += text_starts_with(path, "/usr/") ? strlen("/usr") : 0;
    return text_starts_with(path, "/lib/") || text_starts_with(path, "/lib64/") ||
           text_starts_with(path, "/bin/") || text_starts_with(path, "/sbin/");
}

/* A program is the user's wherever it is. So is the library that an installed program is named for,
 * since the program may be little else: sqlite3 has libsqlite3. */
static bool is_system_library(const struct profile *profile, const char *path)
{
    const char *name = text_base_name(path);

    if (!is_installed(path) || !(text_ends_with(name, ".so") || strstr(name, ".so.")))
        return false;
    FOR_EACH (module, &profile->modules) {
        const struct phrase stem = phrase_of("lib%s", text_base_name(module->path));
        if (is_installed(module->path) && text_starts_with(name, stem.text) &&
            strchr(".-", name[strlen(stem.text)]))
            return false;
    }
    return true;
}

/* Only a function's locations know its binary's folder, and a lambda's file. */
static void judge_locations(const struct profile *profile, struct traits *functions, bool *flags)
{
    bool *is_system = allocate(profile->modules.count, sizeof *is_system);

    for (size_t id = 1; id < profile->modules.count; id++)
        is_system[id] = is_system_library(profile, profile->modules.items[id].path);
    FOR_EACH (location, &profile->locations) {
        for (uint32_t id = location->frame; id; id = profile->frames.items[id].inlined_into) {
            const struct frame *frame = &profile->frames.items[id];
            flags[frame->function] |= is_system[location->module];
            if (location->module)
                functions[frame->function].binary = profile->modules.items[location->module].path;
            if (!*functions[frame->function].file)
                functions[frame->function].file = frame->file;
        }
    }
    free(is_system);
}

bool *library_functions(const struct profile *profile)
{
    const size_t count = profile->functions.count;
    bool *flags = allocate(count, sizeof *flags);
    struct traits *functions = allocate(count, sizeof *functions);

    for (size_t id = 0; id < count; id++) {
        const struct function *function = &profile->functions.items[id];
        /* Folded stacks have no modules, but code with no symbol is named after its own. */
        functions[id] = (struct traits){.name = function->short_name, .file = function->file};
        functions[id].binary = *function->binary ? function->binary : functions[id].name;
        flags[id] =
            function_is_packaged(function) || strcmp(function->module, MODULE_NAME_KERNEL) == 0;
    }
    judge_locations(profile, functions, flags);
    for (size_t i = 0; i < LENGTH(rules); i++) {
        if (flag_matching(functions, count, rules[i].sign, &compiled_signs[i], NULL))
            flag_matching(functions, count, rules[i].library, &compiled_libraries[i], flags);
    }
    for (size_t id = 0; id < count; id++)
        flags[id] &= profile->functions.items[id].kind != FUNCTION_MARKER;
    free(functions);
    return flags;
}
