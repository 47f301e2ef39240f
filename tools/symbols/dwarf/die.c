#include "symbols/dwarf/die.h"

#include <dwarf.h>
#include <string.h>

#include "base/demangle.h"
#include "base/text.h"
#include "format/sink.h"

enum { MAX_REFERENCES = 16, QUALIFIED_NAME_BYTES = 8192, MAX_TYPE_DEPTH = 16 };

/* libdw looks for what DWARF 5's forms lead to in the wrong file. GNU's form means the same. */
static bool follow(Dwarf_Attribute *reference, Dwarf_Die *target)
{
    if (reference && (reference->form == DW_FORM_ref_sup4 || reference->form == DW_FORM_ref_sup8))
        reference->form = DW_FORM_GNU_ref_alt;
    return dwarf_formref_die(reference, target);
}

static bool step_to_origin(Dwarf_Die *die)
{
    Dwarf_Attribute reference;
    Dwarf_Die next;

    if (!follow(dwarf_attr(die, DW_AT_abstract_origin, &reference), &next) &&
        !follow(dwarf_attr(die, DW_AT_specification, &reference), &next))
        return false;
    *die = next;
    return true;
}

/* The entry's own or its origin's; else NULL. A split unit's may be in its skeleton. */
static Dwarf_Attribute *attribute_of(Dwarf_Die *die, unsigned attribute, Dwarf_Attribute *found)
{
    Dwarf_Die holder = *die;

    for (int i = 0; !dwarf_attr(&holder, attribute, found); i++) {
        if (i == MAX_REFERENCES || !step_to_origin(&holder))
            return dwarf_tag(die) == DW_TAG_compile_unit
                       ? dwarf_attr_integrate(die, attribute, found)
                       : NULL;
    }
    return found;
}

Dwarf_Die die_origin(Dwarf_Die *die)
{
    Dwarf_Die origin = *die;

    for (int i = 0; i < MAX_REFERENCES && step_to_origin(&origin); i++)
        continue;
    return origin;
}

bool die_has_origin(Dwarf_Die *die)
{
    Dwarf_Die origin = die_origin(die);

    return dwarf_dieoffset(&origin) > 0 && dwarf_tag(&origin) == DW_TAG_subprogram;
}

const char *die_text(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;

    return dwarf_formstring(attribute_of(die, attribute, &found));
}

static const char *name_of(Dwarf_Die *die)
{
    return die_text(die, DW_AT_name);
}

/* Replaces `die` with the child that is, or holds, the entry at `offset`. */
static bool step_towards(Dwarf_Die *die, Dwarf_Off offset)
{
    Dwarf_Die next;

    if (dwarf_child(die, die) != 0)
        return false;
    while (dwarf_siblingof(die, &next) == 0 && dwarf_dieoffset(&next) <= offset)
        *die = next;
    return true;
}

static void put(struct sink *name, const char *text)
{
    sink_bytes(name, bytes_of_text(text));
}

static bool has_child_named(Dwarf_Die *parent, const char *wanted, uint32_t other_than_line)
{
    Dwarf_Die child;

    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        const char *name = dwarf_tag(&child) == DW_TAG_subprogram ? name_of(&child) : NULL;
        if (name && strcmp(name, wanted) == 0 &&
            die_number(&child, DW_AT_decl_line) != other_than_line)
            return true;
    }
    return false;
}

/* A type with no name, such as a lambda's, is told from others by where it is. */
static void put_scope(struct sink *name, Dwarf_Die *scope, Dwarf_Die *function)
{
    const char *own = name_of(scope), *member = name_of(function);
    const bool is_lambda = member && (text_starts_with(member, "operator()") ||
                                      strstr(member, "<lambda>") || strcmp(member, "_FUN") == 0);

    if (own)
        put(name, own);
    else if (dwarf_tag(scope) == DW_TAG_namespace)
        put(name, "(anonymous namespace)");
    else
        put(name,
            phrase_of("{%s:%u:%u}", is_lambda ? "lambda" : "unnamed",
                      die_number(scope, DW_AT_decl_line), die_number(scope, DW_AT_decl_column))
                .text);
    put(name, "::");
}

/* Returns whether the function shares its name with another in the same scope. */
static bool put_qualifiers(struct sink *name, Dwarf_Die *function)
{
    Dwarf_Die origin = die_origin(function), scope;
    const Dwarf_Off offset = dwarf_dieoffset(&origin);

    if (!dwarf_diecu(&origin, &scope, NULL, NULL))
        return false;
    const int language = dwarf_srclang(&scope);
    if (language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11)
        return false;
    Dwarf_Die parent = scope;
    while (step_towards(&scope, offset) && dwarf_dieoffset(&scope) < offset) {
        parent = scope;
        if (dwarf_tag(&scope) != DW_TAG_lexical_block)
            put_scope(name, &scope, &origin);
    }
    return name_of(&origin) &&
           has_child_named(&parent, name_of(&origin), die_number(&origin, DW_AT_decl_line));
}

static void put_type_of(struct sink *name, Dwarf_Die *die, int depth)
{
    Dwarf_Attribute reference;
    Dwarf_Die type;

    if (depth > MAX_TYPE_DEPTH || !follow(attribute_of(die, DW_AT_type, &reference), &type)) {
        put(name, "void");
    } else if (name_of(&type)) {
        put(name, name_of(&type));
    } else {
        const int tag = dwarf_tag(&type);
        put_type_of(name, &type, depth + 1);
        put(name, tag == DW_TAG_pointer_type            ? "*"
                  : tag == DW_TAG_reference_type        ? "&"
                  : tag == DW_TAG_rvalue_reference_type ? "&&"
                  : tag == DW_TAG_const_type            ? " const"
                  : tag == DW_TAG_volatile_type         ? " volatile"
                  : tag == DW_TAG_array_type            ? "[]"
                  : tag == DW_TAG_subroutine_type       ? "()"
                                                        : "");
    }
}

static void put_parameters(struct sink *name, Dwarf_Die *function)
{
    Dwarf_Die origin = die_origin(function), child;
    const char *separator = "";

    put(name, "(");
    for (int end = dwarf_child(&origin, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter || dwarf_hasattr(&child, DW_AT_artificial))
            continue;
        put(name, separator);
        put_type_of(name, &child, 0);
        separator = ", ";
    }
    put(name, ")");
}

static const char *linkage_name(Dwarf_Die *die)
{
    const char *name = die_text(die, DW_AT_linkage_name);

    return name ? name : die_text(die, DW_AT_MIPS_linkage_name);
}

const char *die_symbol(struct profile *profile, Dwarf_Die *die)
{
    const char *linkage = linkage_name(die), *plain = name_of(die);
    char buffer[QUALIFIED_NAME_BYTES];
    struct sink name = sink_over(buffer, sizeof buffer);

    /* One that is not mangled is an assembler's alias, such as glibc's __GI_memcpy. */
    if (linkage && (symbol_is_mangled(linkage) || !plain))
        return profile_text(profile, linkage);
    if (!plain)
        return profile_text(profile, "");
    const bool is_overloaded = put_qualifiers(&name, die);
    put(&name, plain);
    if (is_overloaded)
        put_parameters(&name, die);
    return name.failed ? profile_text(profile, plain)
                       : profile_bytes(profile, sink_contents(&name));
}

bool die_is_named(Dwarf_Die *die, const char *symbol)
{
    const char *linkage = linkage_name(die), *plain = name_of(die);
    const char *name = linkage && symbol_is_mangled(linkage) ? linkage : plain;

    if (!name)
        return false;
    /* gcc gives a function that is private to its file no mangled name. */
    if (name == plain && symbol_is_mangled(symbol)) {
        const int length = (int)strcspn(plain, "<");
        return strstr(symbol, phrase_of("%d%.*s", length, length, plain).text);
    }
    return symbol_stem_length(symbol) == strlen(name) && text_starts_with(symbol, name);
}

uint32_t die_number(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;

    return dwarf_formudata(attribute_of(die, attribute, &found), &number) == 0 ? (uint32_t)number
                                                                               : 0;
}

/* Not dwarf_decl_file, which until elfutils 0.189 refuses DWARF 5's file number 0. */
const char *die_file(struct profile *profile, Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;

    return dwarf_formudata(attribute_of(die, attribute, &found), &number) == 0
               ? unit_file(profile, found.cu, number)
               : profile_text(profile, "");
}

/* Removes "./" and "folder/../", so that a header has one name in all units. */
static void simplify_path(char *path)
{
    char *const root = path + (*path == '/');
    char *out = root, *floor = root; /* nothing before the floor can be taken back */

    for (const char *part = root; *part;) {
        const size_t length = strcspn(part, "/") + (strchr(part, '/') != NULL);
        const bool goes_up = text_starts_with(part, "../");
        if (goes_up && out > floor) {
            for (out--; out > floor && out[-1] != '/';)
                out--;
        } else if (*part != '/' && !text_starts_with(part, "./")) {
            out = (char *)memmove(out, part, length) + length;
            floor = goes_up ? out : floor;
        }
        part += length;
    }
    *out = '\0';
}

/* libdw takes a DWARF 4 skeleton with inlined calls for a split unit, and would give it the first
 * table in the section. So a unit that has a table is asked for it by offset. */
static Dwarf_Files *files_of(Dwarf_Die *unit)
{
    Dwarf_CU *cu = unit->cu;
    Dwarf_Files *files = NULL;
    Dwarf_Off next;

    if (!dwarf_hasattr(unit, DW_AT_stmt_list) ||
        dwarf_next_lines(dwarf_cu_getdwarf(cu), die_number(unit, DW_AT_stmt_list), &next, &cu,
                         &files, NULL, NULL, NULL) != 0)
        dwarf_getsrcfiles(unit, &files, NULL);
    return files;
}

const char *unit_file(struct profile *profile, Dwarf_CU *unit, uint64_t number)
{
    char whole[2 * PATH_MAX];
    Dwarf_Half version;
    Dwarf_Die die;
    const char *path;

    if (!dwarf_cu_die(unit, &die, &version, NULL, NULL, NULL, NULL, NULL) ||
        (number == 0 && version < 5) || !(path = dwarf_filesrc(files_of(&die), number, NULL, NULL)))
        return profile_text(profile, "");
    const char *folder = die_text(&die, DW_AT_comp_dir);
    if (*path == '/' || !folder || !*folder || text_starts_with(path, folder))
        snprintf(whole, sizeof whole, "%s", path);
    else
        snprintf(whole, sizeof whole, "%s/%s", folder, path);
    simplify_path(whole);
    const struct known_source source = {profile_text(profile, whole)};
    table_intern(&profile->known_sources, &source, path);
    return source.path;
}
