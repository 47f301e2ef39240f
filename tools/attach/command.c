/* Records a command out of process. This process only stands in for the command, as its parent. The
 * recorder is a process of its own, in a session of its own: no signal that is meant for either can
 * reach the other, and it can outlive the command to follow a daemon. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attach/discover.h"
#include "attach/recorder.h"
#include "base/message.h"
#include "base/proc.h"
#include "launch/child.h"
#include "launch/let_go.h"

/* What the recorder says on its socket: to the command, that it may start, and to the stand-in,
 * that the recording goes on without it. The command says first that it is ready, and the stand-in
 * only the command's wait status. */
enum message { MESSAGE_NONE, MESSAGE_READY, MESSAGE_STAYING };

struct command_start {
    const text_array *words;
    int (*become_command)(const void *words);
    int link[2];
    bool is_polled;
};

enum { STAND_IN_END, RECORDER_END };

static void say(int link, int word)
{
    send(link, &word, sizeof word, MSG_NOSIGNAL);
}

/* Gives MESSAGE_NONE if the other has gone. */
static int hear(int link)
{
    int word;

    return recv(link, &word, sizeof word, 0) == sizeof word ? word : MESSAGE_NONE;
}

/* Our messages go to the command's standard error for as long as that is the command's. An exiting
 * process loses its `exe` before its descriptors. */
static void follow_standard_error(uint32_t pid)
{
    struct stat ours, theirs;

    if (fstat(STDERR_FILENO, &ours) != 0 || S_ISCHR(ours.st_mode))
        return;
    if (stat(phrase_of("/proc/%u/fd/2", pid).text, &theirs) == 0
            ? theirs.st_ino != ours.st_ino || theirs.st_dev != ours.st_dev
            : access(phrase_of("/proc/%u/exe", pid).text, F_OK) == 0 || errno != ENOENT)
        let_go_of_descriptor(STDERR_FILENO);
}

static void leave_directory(void)
{
    const char *store = getenv("SAMPLER_STORE");
    char *directory = getcwd(NULL, 0), *absolute = NULL;

    if (store && *store && *store != '/' && strcasecmp(store, "off") != 0 && directory &&
        asprintf(&absolute, "%s/%s", directory, store) > 0) {
        setenv("SAMPLER_STORE", absolute, 1);
        free(absolute);
    }
    free(directory);
    let_go_of_directory();
}

/* Gives false if the duration ends first. Without the stand-in, the command's ending goes unseen.
 */
static bool record_until_first_ends(struct recorder *recorder, int link)
{
    int status;
    ssize_t size;

    while ((size = recv(link, &status, sizeof status, MSG_DONTWAIT)) < 0 && errno == EAGAIN) {
        if (!recorder_pass(recorder, link))
            return false;
        follow_standard_error(recorder->tree.first_pid);
    }
    if (size == sizeof status)
        recorder_end_first(recorder, status);
    return true;
}

static void record_descendants(struct recorder *recorder, int link)
{
    if (!recorder_has_processes(recorder))
        return;
    if (isatty(STDERR_FILENO))
        complain("the command left processes running, which are recorded until they end or you "
                 "`kill %d`; read the profile at any time with: sampler report %s",
                 getpid(), recorder->tree.context.file.path);
    let_go_of_descriptor(STDERR_FILENO);
    child_forget_signals(); /* those were for the command */
    say(link, MESSAGE_STAYING);
    while (recorder_pass(recorder, -1) && !recorder_was_asked_to_end(recorder) &&
           recorder_has_processes(recorder))
        continue;
}

/* Nothing will tell of the exec, and the command may be over before the first look. */
static int await_exec(struct process_tree *tree, const char *program)
{
    const int error = discover_process(tree, tree->first_pid, time_on(CLOCK_REALTIME));
    struct image *image = tree_head(tree);

    if (image) {
        image->awaits_exec = true;
        image->names = (struct program_names){0};
        snprintf(image->names.name, sizeof image->names.name, "%s", program);
    }
    return error;
}

static bool attach_at_exec(struct recorder *recorder, const char *program)
{
    struct process_tree *tree = &recorder->tree;
    const int error = recorder->request->is_polled
                          ? await_exec(tree, program)
                          : perf_clocks_attach(&tree->clocks, tree->first_pid, START_AT_EXEC);

    return !error || complain("cannot record the command: %s",
                              refusal_of_process(tree->first_pid, error).text);
}

static void record(struct recorder *recorder, const char *program, int link)
{
    /* Closed only once the output is open, which may be named by one: /dev/fd/3. */
    id_array inherited = let_go_list();

    if (hear(link) == MESSAGE_READY && recorder_begin(recorder) &&
        attach_at_exec(recorder, program)) {
        const bool has_file = recorder_open_file(recorder, program);
        let_go_of_descriptors(&inherited, link, STDERR_FILENO);
        leave_directory();
        setsid();
        say(link, MESSAGE_READY);
        if (has_file && record_until_first_ends(recorder, link))
            record_descendants(recorder, link);
        if (has_file)
            recorder_finish(recorder);
    }
    recorder_free(recorder);
}

static int become_when_ready(const void *context)
{
    const struct command_start *start = context;

    close(start->link[RECORDER_END]);
    if (start->is_polled) /* Yama would let only an ancestor trace us */
        prctl(PR_SET_PTRACER, getppid());
    say(start->link[STAND_IN_END], MESSAGE_READY);
    return hear(start->link[STAND_IN_END]) == MESSAGE_READY ? start->become_command(start->words)
                                                            : EXIT_FAILURE;
}

int attach_record_command(const struct attach_request *request, const text_array *words,
                          int (*become_command)(const void *words))
{
    struct command_start start = {words, become_command, {-1, -1}, request->is_polled};

    /* Or a descriptor of ours could take the place of a closed stream, and get our messages. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
    }
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, start.link) != 0) {
        complain("cannot start the recorder: %s", strerror(errno));
        return W_EXITCODE(EXIT_FAILURE, 0);
    }
    child_hold_signals();
    const pid_t stand_in = getpid(), command = child_start(become_when_ready, &start);
    if (command < 0)
        return W_EXITCODE(EXIT_FAILURE, 0);
    const pid_t recorder = fork();
    if (recorder == 0) {
        record(&(struct recorder){request, .tree.first_pid = (uint32_t)command,
                                  .tree.first_parent_pid = (uint32_t)stand_in},
               text_base_name(words->items[0]), start.link[RECORDER_END]);
        _exit(0);
    }
    if (recorder < 0)
        complain("cannot start the recorder: %s", strerror(errno));

    const int link = start.link[STAND_IN_END];
    let_go_of_all_but(link);
    const int status = child_wait(command);
    say(link, status);
    int answer;
    while ((answer = hear(link)) == MESSAGE_READY) /* the command was killed before it heard */
        continue;
    if (answer != MESSAGE_STAYING && recorder > 0)
        waitpid(recorder, NULL, 0);
    return status;
}
