#include "signal/base/message.h"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "path/path.h"
#include "signal/base/descriptor.h"
#include "signal/base/libc.h"
#include "signal/base/sys.h"
#include "signal/base/text.h"

enum { MAX_PART_BYTES = 600 };

static struct descriptor standard_error = {.number = -1};

void message_init(void)
{
    standard_error = descriptor_remember(STDERR_FILENO);
}

struct delivery {
    struct bytes line;
    bool is_there;
};

static void check_and_write(void *argument)
{
    struct delivery *delivery = argument;
    struct stat status;

    delivery->is_there = descriptor_is_intact(&standard_error, &status);
    if (delivery->is_there)
        descriptor_write(standard_error.number, delivery->line);
}

bool message_from(const char *const *parts)
{
    char buffer[2048];
    struct sink line = sink_over(buffer, sizeof buffer - 1);

    text_add(&line, "sampler: ");
    for (; *parts; parts++) {
        const uint8_t *part = (const uint8_t *)*parts;
        for (size_t i = 0; part[i] && i < MAX_PART_BYTES; i++) {
            const bool c1_control = i > 0 && part[i - 1] == 0xc2 && part[i] < 0xa0;
            sink_byte(&line, part[i] < ' ' || part[i] == 0x7f || c1_control ? '?' : part[i]);
        }
    }
    buffer[line.size++] = '\n';

    struct delivery delivery = {.line = sink_contents(&line)};
    const uint64_t mask = sys_block_signals();
    descriptor_run_surely(STDERR_FILENO, check_and_write, &delivery);
    sys_restore_signals(mask);
    return delivery.is_there;
}

bool message_reaches_terminal(void)
{
    struct termios settings;

    return sys(ioctl, STDERR_FILENO, TCGETS, &settings) == 0;
}

const char *message_for_error(int error)
{
    return error == PATH_PLANTED ? PATH_PLANTED_TEXT : libc_describe_error(error);
}
