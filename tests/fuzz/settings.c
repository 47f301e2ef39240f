/* The SAMPLER_ variables, as lines of NAME=VALUE. Whatever they say, the result is in range. */
#include "settings/settings.h"

#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "fuzz/support/exercise.h"
#include "settings/duration.h"

static struct bytes environment; /* with a zero after each line */

static const char *lookup(const char *name)
{
    const char *line = environment.data, *const end = line + environment.size;

    for (; line < end; line += strlen(line) + 1) {
        if (text_starts_with(line, name) && line[strlen(name)] == '=')
            return line + strlen(name) + 1;
    }
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_of(size ? (const void *)data : "", size);

    for (char *end = text; (end = strchr(end, '\n'));)
        *end++ = '\0';
    environment = (struct bytes){text, size};
    const struct settings settings = settings_read(lookup, NULL);

    if (settings.interval_ns < 50 * NS_PER_US || settings.interval_ns > 10 * NS_PER_S ||
        settings.toggle_signal < 0 || settings.toggle_signal > SIGRTMAX ||
        settings.toggle_signal == SIGPROF || (settings.keep && settings.rotate_ns < NS_PER_S) ||
        settings.heap_period == 0 || settings.heap_period > 1 << 30 ||
        settings.delay_ns + settings.duration_ns > INT64_MAX)
        abort();
    free(text);
    return 0;
}
