/* A process that gives up root cannot open the next file of a rotation. So it first leaves a keeper
 * behind: a child that stays as it was, and appends the chunks that it is sent on a socket. That
 * socket takes the place of the file, and allows less: whole chunks of this run, added to this
 * run's files. The keeper ends when nobody holds the socket any more. Signal-safe, with signals
 * blocked.
 */
#ifndef RECORD_KEEPER_H
#define RECORD_KEEPER_H

#include "format/cursor.h"

/* Runs in the keeper, on bytes that it cannot trust. Returns 0 or an error number. */
typedef int keeper_duty(uint64_t period, struct bytes chunk);

/* Gives the socket, or minus an error number. */
long keeper_start(keeper_duty *duty);

/* Returns what the duty did, or the reason why the keeper cannot be reached. */
int keeper_send(int socket, uint64_t period, struct bytes chunk);

#endif
