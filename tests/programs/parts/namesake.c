/* A program's own build of a library that the system has too. */
const char *namesake_version(void)
{
    return "the program's own";
}
