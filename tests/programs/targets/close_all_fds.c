/* Closes every descriptor above 2, then opens its own files on the freed numbers. Nothing else
 * reads, writes or closes them, even during exit: the work runs in a re-executed child and the
 * parent checks the files afterwards. */
#include "target.h"
#include <sys/stat.h>

enum { FILES = 32 };

static const char contents[] = "the program's own data";

BURN void burn_with_reused_descriptors(void)
{
    spin(0.4);
}

static const char *file_path(const char *directory, int index)
{
    static char path[4200];
    snprintf(path, sizeof path, "%s/%d", directory, index);
    return path;
}

static int work_in(const char *directory)
{
    int files[FILES];
    spin(0.1);
    closefrom(3);
    for (int i = 0; i < FILES; i++) {
        CHECK((files[i] = open(file_path(directory, i), O_RDWR | O_CREAT, 0600)) >= 0);
        CHECK(pwrite(files[i], contents, sizeof contents, 0) == sizeof contents);
    }
    burn_with_reused_descriptors();
    for (int i = 0; i < FILES; i++) {
        struct stat opened, named;
        CHECK(fstat(files[i], &opened) == 0 && stat(file_path(directory, i), &named) == 0);
        CHECK(opened.st_dev == named.st_dev && opened.st_ino == named.st_ino);
        CHECK(lseek(files[i], 0, SEEK_CUR) == 0);
    }
    return 0;
}

static int remove_and_compare(const char *path)
{
    char found[sizeof contents + 1];
    int file = open(path, O_RDONLY);
    ssize_t size = read(file, found, sizeof found);
    close(file);
    unlink(path);
    return size == sizeof contents && memcmp(found, contents, sizeof contents) == 0;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return work_in(argv[1]);

    char directory[4096];
    snprintf(directory, sizeof directory, "%s/close_all_fds.XXXXXX", getenv("TMPDIR") ?: "/tmp");
    CHECK(mkdtemp(directory));
    pid_t child = checked_fork();
    if (child == 0)
        CHECK(execl(SELF, argv[0], directory, (char *)NULL) == 0);

    int status = wait_status(child), intact = 0;
    for (int i = 0; i < FILES; i++)
        intact += remove_and_compare(file_path(directory, i));
    rmdir(directory);
    CHECK(exited_with(status, 0));
    CHECK(intact == FILES);
    return ok();
}
