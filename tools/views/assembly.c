#include "views/assembly.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/message.h"
#include "model/function_name.h"
#include "settings/duration.h"
#include "views/source_file.h"
#include "views/terminal.h"

enum { CONTEXT_INSTRUCTIONS = 5, ADDRESS_COLUMNS = 8, MOST_INLINED_SHOWN = 3 };

static const double USUAL_LEAST_PERCENT = 0.5, HOT_PERCENT = 5;

struct known_file {
    const char *path;
    struct source_file source;
};

struct listing {
    const struct profile *profile;
    struct profile *symbols;
    const text_array *folders;
    TABLE(struct known_file) files;
    struct amount self; /* of all the routines */
    double value;       /* the same, with what is beneath them */
    double least_percent;
    bool *is_target; /* for each location */
};

static uint32_t innermost_frame(const struct listing *listing, uint32_t location)
{
    return listing->symbols->locations.items[location].frame;
}

static const char *name_of(const struct listing *listing, uint32_t frame)
{
    return function_shorten(listing->symbols, function_of(listing->symbols, frame));
}

/* The name of the function that the code is really in, whatever is inlined there. */
static const char *outermost_name(const struct listing *listing, uint32_t location)
{
    uint32_t frame = innermost_frame(listing, location);

    while (listing->symbols->frames.items[frame].inlined_into)
        frame = listing->symbols->frames.items[frame].inlined_into;
    return name_of(listing, frame);
}

static const char *source_text(struct listing *listing, const struct frame *frame)
{
    const size_t known = listing->files.count;
    const uint32_t id =
        table_intern(&listing->files, &(struct known_file){.path = frame->file}, path);
    struct source_file *source = &listing->files.items[id].source;

    if (id == known && source_file_read(source, frame->file, listing->folders) &&
        source->modified_s > listing->profile->recording.start_ns / NS_PER_S) {
        fflush(stdout);
        complain("%s has changed since the profile was taken, so its text is left out",
                 frame->file);
        source->lines.count = 0;
    }
    const char *text =
        frame->line <= source->lines.count ? source->lines.items[frame->line - 1] : "";
    return text + strspn(text, " ");
}

/* Prints what fits of a row's next part, and takes its width off `columns`. */
static void print_part(enum style style, const char *text, int *columns)
{
    if (!terminal()->has_edge || *columns > 0)
        *columns -= print_styled(style, text, terminal()->has_edge ? *columns : ANY_WIDTH);
}

static void print_source_line(struct listing *listing, uint32_t id)
{
    const struct frame *frames = listing->symbols->frames.items, frame = frames[id];

    if (frame.line == 0)
        return;
    const char *text = source_text(listing, &frame);
    int columns = terminal()->columns - printf("%*s", SHARE_COLUMNS, "");

    print_part(STYLE_CYAN, phrase_of("%s:%u", text_base_name(frame.file), frame.line).text,
               &columns);
    for (int shown = 0; frames[id].inlined_into && shown < MOST_INLINED_SHOWN; shown++) {
        print_part(STYLE_BLUE, shown == 0 ? " (inlined " : " in ", &columns);
        print_part(STYLE_BLUE, name_of(listing, id), &columns);
        id = frames[id].inlined_into;
    }
    if (frame.inlined_into) {
        while (frames[id].inlined_into)
            id = frames[id].inlined_into;
        print_part(STYLE_BLUE, phrase_of(", from line %u)", frames[id].line).text, &columns);
    }
    print_part(STYLE_PLAIN, *text ? "  " : "", &columns);
    print_part(STYLE_CYAN, text, &columns);
    putchar('\n');
}

static void print_target(const struct listing *listing, const struct routine *routine,
                         uint32_t target, int *columns)
{
    const uint64_t address = listing->symbols->locations.items[target].address;

    print_part(STYLE_PLAIN, phrase_of("%" PRIx64 " <", address).text, columns);
    print_part(STYLE_PLAIN, outermost_name(listing, target), columns);
    if (address > routine->start && address < routine->end)
        print_part(STYLE_PLAIN, phrase_of("+0x%" PRIx64, address - routine->start).text, columns);
    print_part(STYLE_PLAIN, ">", columns);
}

static void print_instruction(const struct listing *listing, const struct routine *routine,
                              const struct instruction *instruction)
{
    const bool is_hot = percent_of(instruction->self.value, listing->self.value) >= HOT_PERCENT;
    const struct phrase address =
        phrase_of("%*" PRIx64 "%s ", ADDRESS_COLUMNS, instruction->address,
                  listing->is_target[instruction->location] ? ":" : " ");
    int columns = terminal()->columns - SHARE_COLUMNS;

    if (instruction->self.samples > 0)
        print_share(instruction->self, listing->self);
    else
        printf("%*s", SHARE_COLUMNS, "");
    print_part(STYLE_FAINT, address.text, &columns);
    print_part(is_hot ? STYLE_RED : STYLE_PLAIN, instruction->text, &columns);
    if (instruction->target)
        print_target(listing, routine, instruction->target, &columns);
    if (instruction->beneath.samples > 0)
        print_part(
            STYLE_BOLD,
            phrase_of("  (%.1f%% of the profile is in frames below it)",
                      percent_of(instruction->beneath.value, listing->profile->totals.all.value))
                .text,
            &columns);
    putchar('\n');
}

static double heat_of(const struct listing *listing, const struct instruction *instruction)
{
    return MAX(percent_of(instruction->self.value, listing->self.value),
               percent_of(instruction->beneath.value, listing->value));
}

/* A flag for each instruction, which the caller frees. */
static bool *choose_shown(const struct listing *listing, const struct routine *routine)
{
    const size_t count = routine->instructions.count;
    bool *flags = allocate(count, sizeof *flags);

    for (size_t i = 0; i < count; i++) {
        if (heat_of(listing, &routine->instructions.items[i]) < listing->least_percent)
            continue;
        for (size_t near = i - MIN(i, CONTEXT_INSTRUCTIONS);
             near < MIN(count, i + 1 + CONTEXT_INSTRUCTIONS); near++)
            flags[near] = true;
    }
    return flags;
}

static void print_gap(const struct listing *listing, size_t count, double self)
{
    const struct phrase share = phrase_of(", %.1f%%", percent_of(self, listing->self.value));

    if (count == 0)
        return;
    print_styled(STYLE_FAINT,
                 phrase_of("%*s  %s%s", SHARE_COLUMNS + ADDRESS_COLUMNS, "...",
                           counted((double)count, "cold instruction").text,
                           self > 0 ? share.text : "")
                     .text,
                 ANY_WIDTH);
    putchar('\n');
}

static void print_instructions(struct listing *listing, const struct routine *routine,
                               const bool *shown)
{
    uint32_t last_frame = 0;
    size_t gap = 0;
    double gap_self = 0;

    FOR_EACH (instruction, &routine->instructions) {
        const uint32_t frame = innermost_frame(listing, instruction->location);
        if (!shown[instruction - routine->instructions.items]) {
            gap++;
            gap_self += instruction->self.value;
            continue;
        }
        print_gap(listing, gap, gap_self);
        if (frame != last_frame || gap > 0)
            print_source_line(listing, frame);
        print_instruction(listing, routine, instruction);
        last_frame = frame;
        gap = 0;
        gap_self = 0;
    }
    print_gap(listing, gap, gap_self);
}

/* Returns false, and prints nothing, if all of it is cold. */
static bool print_routine(struct listing *listing, const struct routine *routine)
{
    bool *shown = choose_shown(listing, routine);
    const bool is_warm = memchr(shown, true, routine->instructions.count);
    int columns = terminal()->columns;

    if (is_warm) {
        putchar('\n');
        print_part(STYLE_BOLD, outermost_name(listing, routine->instructions.items->location),
                   &columns);
        print_part(STYLE_PLAIN, "  ", &columns);
        print_part(STYLE_FAINT, routine->path, &columns);
        putchar('\n');
        print_styled(
            STYLE_BOLD,
            phrase_of("%-*s%*s  instruction", SHARE_COLUMNS, "   self", ADDRESS_COLUMNS, "address")
                .text,
            ANY_WIDTH);
        putchar('\n');
        print_instructions(listing, routine, shown);
    }
    free(shown);
    return is_warm;
}

static int hotter_first(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ORDER(((const struct routine *)b)->value, ((const struct routine *)a)->value);
}

/* In a long function with no hot spot, the usual threshold would leave nothing. */
static void survey(struct listing *listing, const struct disassembly *code)
{
    double hottest = 0;

    FOR_EACH (routine, &code->routines) {
        listing->value += routine->value;
        FOR_EACH (instruction, &routine->instructions) {
            amount_add(&listing->self, instruction->self);
            listing->is_target[instruction->target] = true;
        }
    }
    FOR_EACH (routine, &code->routines) {
        FOR_EACH (instruction, &routine->instructions)
            hottest = MAX(hottest, heat_of(listing, instruction));
    }
    if (listing->least_percent < 0)
        listing->least_percent = MIN(USUAL_LEAST_PERCENT, hottest / 2);
}

void print_assembly(const struct profile *profile, struct disassembly *code, double least_percent,
                    const text_array *folders)
{
    struct listing listing = {profile, &code->symbols, folders, .least_percent = least_percent,
                              .is_target = allocate(code->symbols.locations.count, sizeof(bool))};
    double cold = 0;

    survey(&listing, code);
    printf("Shares are of the %s in the function's own code, %.1f%% of the profile.\n",
           counted(listing.self.samples, "sample").text,
           percent_of(listing.self.value, profile->totals.all.value));
    if (!profile_is_of_events(profile))
        puts("A sample lands just after the instruction that was slow.");
    array_sort(&code->routines, hotter_first, NULL);
    FOR_EACH (routine, &code->routines)
        cold += !print_routine(&listing, routine);
    if (cold > 0)
        printf("\nLeft out: %s of it; --min 0 shows all.\n", counted(cold, "cold part").text);

    FOR_EACH (file, &listing.files)
        source_file_free(&file->source);
    table_free(&listing.files);
    free(listing.is_target);
}
