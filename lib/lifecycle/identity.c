#include "lifecycle/identity.h"

#include <sys/auxv.h>
#include <sys/utsname.h>

#include "signal/base/sys.h"
#include "signal/base/text.h"
#include "signal/record/title.h"

/* Where the kernel left the number of arguments, and after it the arguments. */
extern void *__libc_stack_end;

static char program[64], command[1024];
static size_t command_size;
static struct utsname system_names;

/* NULL if they are not where the kernel left them. */
static char *const *find_arguments(void)
{
    char *const *arguments = (char **)__libc_stack_end + 1;

    return arguments[0] == program_invocation_name ? arguments : NULL;
}

static void copy_command(void)
{
    char *const *arguments = find_arguments();
    struct sink text = TEXT_IN(command);

    if (!arguments)
        text_add(&text, program_invocation_name);
    else
        for (char *const *argument = arguments; *argument; argument++) {
            if (argument > arguments)
                sink_byte(&text, 0);
            text_add(&text, *argument);
        }
    command_size = text.size;
}

void identity_init(void)
{
    struct sink name = TEXT_IN(program);

    text_add(&name, program_invocation_short_name[0]
                        ? program_invocation_short_name
                        : basename((const char *)getauxval(AT_EXECFN)));
    text_finish(&name);
    copy_command();
    title_watch(program_invocation_name, command);
    sys(uname, &system_names);
}

struct process_record identity_of_process(void)
{
    return (struct process_record){
        .pid = (uint64_t)sys(getpid),
        .parent_pid = (uint64_t)sys(getppid),
        .host = bytes_of_text(system_names.nodename),
        .program = bytes_of_text(program),
        .command = {command, command_size},
    };
}
