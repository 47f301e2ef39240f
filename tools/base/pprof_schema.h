/* What the pprof importer and exporter agree on: the field numbers of pprof's profile.proto, an
 * enum for each message, and the names under which the rest of a profile travels.
 * A text is an index into the string table. A thing is named by its id, and 0 is none. */
#ifndef BASE_PPROF_SCHEMA_H
#define BASE_PPROF_SCHEMA_H

enum {
    PPROF_SAMPLE_TYPE = 1,
    PPROF_SAMPLE,
    PPROF_MAPPING,
    PPROF_LOCATION,
    PPROF_FUNCTION,
    PPROF_STRING,
    PPROF_DROP_FRAMES,
    PPROF_KEEP_FRAMES,
    PPROF_TIME_NS,
    PPROF_DURATION_NS,
    PPROF_PERIOD_TYPE,
    PPROF_PERIOD,
    PPROF_COMMENT,
    PPROF_DEFAULT_SAMPLE_TYPE,
    PPROF_FIELDS
};

enum { PPROF_TYPE_NAME = 1, PPROF_TYPE_UNIT, PPROF_TYPE_FIELDS };

/* Locations run from the innermost outwards. There is a value for each sample type. */
enum { PPROF_SAMPLE_LOCATIONS = 1, PPROF_SAMPLE_VALUES, PPROF_SAMPLE_LABEL };

enum { PPROF_LABEL_KEY = 1, PPROF_LABEL_TEXT, PPROF_LABEL_NUMBER, PPROF_LABEL_FIELDS };

/* The first field of a mapping, a location and a function. */
enum { PPROF_ID = 1 };

enum {
    PPROF_MAPPING_START = 2,
    PPROF_MAPPING_LIMIT,
    PPROF_MAPPING_OFFSET,
    PPROF_MAPPING_FILE,
    PPROF_MAPPING_BUILD_ID,
    PPROF_MAPPING_HAS_FUNCTIONS,
    PPROF_MAPPING_HAS_FILES,
    PPROF_MAPPING_HAS_LINES,
    PPROF_MAPPING_HAS_INLINING,
    PPROF_MAPPING_FIELDS
};

/* Each line but the last is inlined into the next. */
enum {
    PPROF_LOCATION_MAPPING = 2,
    PPROF_LOCATION_ADDRESS,
    PPROF_LOCATION_LINE,
    PPROF_LOCATION_FIELDS
};

enum { PPROF_LINE_FUNCTION = 1, PPROF_LINE_NUMBER, PPROF_LINE_FIELDS };

enum {
    PPROF_FUNCTION_NAME = 2,
    PPROF_FUNCTION_SYMBOL,
    PPROF_FUNCTION_FILE,
    PPROF_FUNCTION_LINE,
    PPROF_FUNCTION_FIELDS
};

/* The keys of the labels that say where a sample was taken. */
#define PPROF_THREAD_NAME "thread_name"
#define PPROF_THREAD_ID "thread_id"
#define PPROF_PROCESS_NAME "process_name"
#define PPROF_PROCESS_ID "process_id"
#define PPROF_HOST_NAME "host_name"

/* The start of a comment that holds one of the profile's warnings, or one of its notes. */
#define PPROF_WARNING "sampler warning: "
#define PPROF_NOTE "sampler note: "

#endif
