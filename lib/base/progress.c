#include "lib/base/progress.h"

#include <stdatomic.h>

static GMutex lock;
static GcsProgressListener current_listener;
static const char *current_step;
static uint64_t current_total, current_done;
static atomic_bool deferring;
static atomic_int pending_signal;

void gcs_progress_listen(GcsProgressListener listener) { current_listener = listener; }

static void notify(void) {
    double fraction = current_total ? MIN(1.0, (double)current_done / (double)current_total) : -1;
    if (current_listener) current_listener(current_step, fraction);
}

void gcs_progress_begin(const char *step, uint64_t total) {
    g_mutex_lock(&lock);
    current_step = step;
    current_total = total;
    current_done = 0;
    notify();
    g_mutex_unlock(&lock);
}

void gcs_progress_advance(uint64_t amount) {
    g_mutex_lock(&lock);
    current_done += amount;
    notify();
    g_mutex_unlock(&lock);
}

void gcs_progress_end(void) { gcs_progress_begin(NULL, 0); }

void gcs_interrupt_defer(bool defer) { deferring = defer; }

bool gcs_interrupt_request(int signal_number) {
    bool is_first = atomic_exchange(&pending_signal, signal_number) == 0;
    return is_first && deferring;
}

int gcs_interrupt_signal(void) { return pending_signal; }

bool gcs_check_interrupt(GError **error) {
    return !pending_signal || gcs_fail(error, GCS_ERROR_INTERRUPTED, NULL, "interrupted");
}
