/* Tells the jars of a program's dependencies from its own. */
#ifndef HOTSPOT_JAR_NAMES_H
#define HOTSPOT_JAR_NAMES_H

#include "format/cursor.h"

enum { JAR_NAME_BYTES = 256 };

/* The file name of the jar, given the path in the URL that a class came from; or NULL. */
const char *jar_name_of(const char *url, char room[static JAR_NAME_BYTES]);

/* `command` is sun.java.command: the main class or jar, and its arguments. A class's name is as
 * "java/util/List". */
bool java_command_has_class(const char *command, struct bytes class_name);
bool java_command_has_jar(const char *command, const char *jar);

#endif
