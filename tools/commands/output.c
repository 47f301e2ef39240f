#include "commands/output.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/message.h"

bool output_is_stdout(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

FILE *output_open(const char *path)
{
    if (output_is_stdout(path))
        return stdout;
    const int file = file_open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    FILE *out = file < 0 ? NULL : fdopen(file, "w");

    if (!out)
        complain("cannot write %s: %s", path, file_error(errno));
    return out;
}

bool output_close(FILE *out, const char *path)
{
    if (out == stdout)
        return true;
    const bool has_failed = ferror(out);
    return (fclose(out) == 0 && !has_failed) ||
           complain("cannot write %s: %s", path, strerror(errno));
}

int output_finish(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    complain("cannot write the output: %s", strerror(errno));
    return EXIT_FAILURE;
}
