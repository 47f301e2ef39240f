#include "hotspot/jar_names.h"

#include <string.h>

const char *jar_name_of(const char *url, char room[static JAR_NAME_BYTES])
{
    size_t size = strlen(url);

    /* A jar inside another is "app.jar!/lib/inner.jar!/". */
    size -= size > 2 && strcmp(url + size - 2, "!/") == 0 ? 2 : 0;
    if (size < strlen(".jar") || strncmp(url + size - 4, ".jar", 4) != 0)
        return NULL;
    const char *slash = memrchr(url, '/', size), *name = slash ? slash + 1 : url;
    size -= (size_t)(name - url);
    if (size >= JAR_NAME_BYTES)
        return NULL;
    *(char *)mempcpy(room, name, size) = '\0';
    return room;
}

bool java_command_has_class(const char *command, struct bytes class_name)
{
    const char *name = class_name.data;
    size_t alike = 0;

    while (alike < class_name.size && command[alike] &&
           command[alike] == (name[alike] == '/' ? '.' : name[alike]))
        alike++;
    return alike == class_name.size && (command[alike] == ' ' || command[alike] == '\0');
}

bool java_command_has_jar(const char *command, const char *jar)
{
    const char *end = strstr(command, ".jar");

    /* A main class ends at the first space, but a jar's folder may have one. */
    if (!end || (memchr(command, ' ', (size_t)(end - command)) &&
                 strcspn(command, "/") > strcspn(command, " ")))
        return false;
    const size_t size = (size_t)(end - command) + strlen(".jar"), length = strlen(jar);
    return size >= length && memcmp(command + size - length, jar, length) == 0 &&
           (size == length || command[size - length - 1] == '/');
}
