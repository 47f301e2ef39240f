#include "format/layout.h"

#define NUMBER(member) FIELD_NUMBER, offsetof(struct record, member)
#define BYTES(member) FIELD_BYTES, offsetof(struct record, member)

enum { MAX_FIELDS = 13 };

static const struct field layouts[][MAX_FIELDS] = {
    [RECORD_PROCESS] = {{NUMBER(process.pid)},
                        {NUMBER(process.parent_pid)},
                        {NUMBER(process.mode)},
                        {NUMBER(process.interval_ns)},
                        {BYTES(process.host)},
                        {BYTES(process.program)},
                        {BYTES(process.command)},
                        {NUMBER(process.cpu_at_start_ns)},
                        {BYTES(process.title)},
                        {NUMBER(process.heap_period)},
                        {NUMBER(process.records_locks)},
                        {NUMBER(process.forked_ns)}},
    [RECORD_SPAN] = {{NUMBER(span.start_ns)},
                     {NUMBER(span.duration_ns)},
                     {NUMBER(span.cpu_ns)},
                     {NUMBER(span.dropped)},
                     {NUMBER(span.unwritten)},
                     {NUMBER(span.children_cpu_ns)},
                     {NUMBER(span.used_ns)},
                     {NUMBER(span.unwritten_events)}},
    [RECORD_MODULE] = {{NUMBER(module.id)},
                       {NUMBER(module.load_bias)},
                       {NUMBER(module.file_size)},
                       {NUMBER(module.modified_s)},
                       {BYTES(module.path)},
                       {BYTES(module.build_id)},
                       {NUMBER(module.checksum)}},
    [RECORD_THREAD] = {{NUMBER(thread.tid)}, {BYTES(thread.name)}},
    [RECORD_LABELS] = {{NUMBER(labels.id)}, {BYTES(labels.pairs)}},
    [RECORD_METHOD] = {{NUMBER(method.id)},
                       {BYTES(method.name)},
                       {BYTES(method.file)},
                       {NUMBER(method.language)},
                       {NUMBER(method.line)}},
    [RECORD_CODE] = {{NUMBER(code.address)},
                     {NUMBER(code.size)},
                     {BYTES(code.name)},
                     {NUMBER(code.since_ns)}},
    [RECORD_NOTE] = {{BYTES(note.text)}, {NUMBER(note.kind)}},
    [RECORD_END] = {{NUMBER(end.how)}, {NUMBER(end.code)}, {NUMBER(end.cpu_ns)}},
    [RECORD_CHILD] = {{NUMBER(child.pid)}, {BYTES(child.program)}},
    [RECORD_SYMBOL] = {{NUMBER(symbol.module)},
                       {NUMBER(symbol.address)},
                       {NUMBER(symbol.size)},
                       {BYTES(symbol.name)}},
    [RECORD_EVENT] = {{NUMBER(event.kind)},
                      {NUMBER(event.time_ns)},
                      {NUMBER(event.block)},
                      {NUMBER(event.amount)},
                      {NUMBER(event.period)},
                      {NUMBER(event.one_in)},
                      {NUMBER(event.allocated_ns)},
                      {NUMBER(event.tid)},
                      {NUMBER(event.labels)},
                      {NUMBER(event.flags)},
                      {NUMBER(event.node)},
                      {BYTES(event.new_frames)}},
};

const struct field *layout_of(uint64_t type)
{
    if (type >= sizeof layouts / sizeof *layouts || layouts[type][0].kind == FIELD_END)
        return NULL;
    return layouts[type];
}
