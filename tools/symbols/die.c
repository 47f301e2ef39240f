#include "symbols/die.h"

#include <dwarf.h>
#include <string.h>

#include "base/demangle.h"
#include "base/text.h"
#include "format/sink.h"

enum { MAX_REFERENCES = 16, QUALIFIED_NAME_BYTES = 8192 };

Dwarf_Die die_origin(Dwarf_Die *die)
{
    Dwarf_Die origin = *die, next;
    Dwarf_Attribute reference;

    for (int i = 0; i < MAX_REFERENCES; i++) {
        if (!(dwarf_attr(&origin, DW_AT_abstract_origin, &reference) ||
              dwarf_attr(&origin, DW_AT_specification, &reference)) ||
            !dwarf_formref_die(&reference, &next))
            break;
        origin = next;
    }
    return origin;
}

static const char *die_text(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;

    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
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

static void put_qualifiers(struct sink *name, Dwarf_Die *function)
{
    Dwarf_Die origin = die_origin(function), scope;
    const Dwarf_Off offset = dwarf_dieoffset(&origin);

    if (!dwarf_diecu(&origin, &scope, NULL, NULL))
        return;
    const int language = dwarf_srclang(&scope);
    if (language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11)
        return;
    while (step_towards(&scope, offset) && dwarf_dieoffset(&scope) < offset) {
        const char *part = dwarf_diename(&scope);
        if (dwarf_tag(&scope) == DW_TAG_lexical_block)
            continue;
        if (!part)
            part = dwarf_tag(&scope) == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed}";
        sink_bytes(name, bytes_of_text(part));
        sink_bytes(name, bytes_of_text("::"));
    }
}

const char *die_symbol(struct profile *profile, Dwarf_Die *die)
{
    const char *linkage = die_text(die, DW_AT_linkage_name), *plain = die_text(die, DW_AT_name);
    char buffer[QUALIFIED_NAME_BYTES];
    struct sink name = sink_over(buffer, sizeof buffer);

    if (!linkage)
        linkage = die_text(die, DW_AT_MIPS_linkage_name);
    /* One that is not mangled is an assembler's alias, such as glibc's __GI_memcpy. */
    if (linkage && (symbol_is_mangled(linkage) || !plain))
        return profile_text(profile, linkage);
    if (!plain)
        return profile_text(profile, "");
    put_qualifiers(&name, die);
    sink_bytes(&name, bytes_of_text(plain));
    return name.failed ? profile_text(profile, plain)
                       : profile_bytes(profile, sink_contents(&name));
}

uint32_t die_number(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;

    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) == 0
               ? (uint32_t)number
               : 0;
}

/* Not dwarf_decl_file, which until elfutils 0.189 refuses DWARF 5's file number 0. */
const char *die_file(struct profile *profile, Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    Dwarf_Half version;
    Dwarf_Die unit;
    Dwarf_Files *files;

    if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) != 0 ||
        !dwarf_cu_die(found.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (number == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return profile_text(profile, "");
    return unit_path(profile, found.cu, dwarf_filesrc(files, number, NULL, NULL));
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

const char *unit_path(struct profile *profile, Dwarf_CU *unit, const char *path)
{
    char whole[2 * PATH_MAX];
    Dwarf_Die die;

    if (!path)
        return profile_text(profile, "");
    const char *folder = dwarf_cu_die(unit, &die, NULL, NULL, NULL, NULL, NULL, NULL)
                             ? die_text(&die, DW_AT_comp_dir)
                             : NULL;
    if (*path == '/' || !folder || !*folder || text_starts_with(path, folder))
        snprintf(whole, sizeof whole, "%s", path);
    else
        snprintf(whole, sizeof whole, "%s/%s", folder, path);
    simplify_path(whole);
    const struct known_source source = {profile_text(profile, whole)};
    table_intern(&profile->known_sources, &source, path);
    return source.path;
}
