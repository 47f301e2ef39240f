/* A small profile with threads, labels and waiting, for the tests of exports. */
#ifndef SUPPORT_SERVICE_H
#define SUPPORT_SERVICE_H

/* Writes service.prof, and its export service.pb.gz. They hold one second: 0.3 s with one label,
 * then in another thread 0.2 s with another and 0.5 s waiting. */
void write_service(void);

#endif
