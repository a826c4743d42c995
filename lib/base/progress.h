/* Long work says how far it is and asks whether to stop. Only cli draws the bar. Safe from any thread. */
#pragma once

#include "lib/base/error.h"

#include <stdint.h>

/* `step` is NULL when the work is over; `fraction` is negative when the total is unknown. */
typedef void (*GcsProgressListener)(const char *step, double fraction);
void gcs_progress_listen(GcsProgressListener listener);

/* Starts a step, ending the one before. `step` is a literal such as "reading objects"; `total` is 0 when unknown. */
void gcs_progress_begin(const char *step, uint64_t total);
/* Takes a lock: call it about once a megabyte, not once an object. */
void gcs_progress_advance(uint64_t amount);
void gcs_progress_end(void);

/* A signal ends the program at once, except while a database is being written: then work stops at its next
 * check, so that the transaction is rolled back. The first three are safe in a signal handler. */
void gcs_interrupt_defer(bool defer);
bool gcs_interrupt_request(int signal_number); /* false: nothing is deferring, so stop now */
int gcs_interrupt_signal(void);                /* 0: none came */
bool gcs_check_interrupt(GError **error);      /* false, with the error set, once a signal came */
