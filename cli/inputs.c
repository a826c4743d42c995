#include "cli/inputs_dumps.h"
#include "cli/inputs_logs.h"
#include "lib/base/progress.h"
#include "lib/store/labels.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    GPtrArray *logs, *dumps; /* borrowed GcsSource */
    const char *database;
} Sorted;

static void sorted_clear(Sorted *sorted) {
    g_ptr_array_unref(sorted->logs);
    g_ptr_array_unref(sorted->dumps);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sorted, sorted_clear)

static bool is_same_file(const char *left, const char *right) {
    struct stat a, b;
    return stat(left, &a) == 0 && stat(right, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool take_database(const GcsInvocation *call, const GcsSource *source, Sorted *sorted, GError **error) {
    if (!source->path || source->is_compressed)
        return gcs_fail(error, GCS_ERROR_INPUT, "unpack it to a file, and name that file",
                        "cannot read '%s': a database cannot be read compressed or from a pipe", source->name);
    const char *other = sorted->database ? sorted->database : call->db;
    if (other && !is_same_file(other, source->path))
        return gcs_fail(error, GCS_ERROR_USAGE, "ingest all the logs and dumps into one database",
                        "cannot use both '%s' and '%s': a command takes one database", other, source->name);
    sorted->database = source->path;
    return true;
}

/* A folder is searched only for what the command reads; a file that the user named is never passed over in silence. */
static bool sort_sources(const GcsInputs *inputs, Sorted *sorted, GError **error) {
    const GcsInvocation *call = inputs->call;
    for (guint i = 0; i < inputs->sources->len; i++) {
        GcsSource *source = inputs->sources->pdata[i];
        if (g_str_equal(source->head, "SQLite format 3")) {
            if (!source->is_member && !take_database(call, source, sorted, error)) return false;
        } else if (!gcs_source_is_dump(source)) {
            if (!source->is_member || (call->command->takes & GCS_TAKES_LOGS)) g_ptr_array_add(sorted->logs, source);
        } else if (call->command->takes & GCS_TAKES_DUMPS) {
            g_ptr_array_add(sorted->dumps, source);
        } else if (!source->is_member) {
            gcs_invocation_warn(call, "'%s' is a heap dump, which %s does not read", source->name, call->command->name);
        }
    }
    return true;
}

static GcsStore *open_store(GcsInputs *inputs, const Sorted *sorted, GError **error) {
    const char *db = inputs->call->db;
    bool has_files = sorted->logs->len || sorted->dumps->len;
    inputs->keeps = db && has_files;
    if (inputs->keeps) return gcs_store_open_for_ingest(db, error);
    if (has_files || !(db || sorted->database)) return gcs_store_open_temporary(sorted->database, error);
    return gcs_store_open_read_only(db ? db : sorted->database, error);
}

static guint count_of(const GcsInputs *inputs, GcsLabelTarget target) {
    return target == GCS_LABEL_RUN ? inputs->run_ids->len : inputs->dumps->len;
}

static int64_t id_of(const GcsInputs *inputs, GcsLabelTarget target, guint index) {
    return target == GCS_LABEL_RUN ? gcs_inputs_run_id(inputs, index)
                                   : ((const GcsDumpInput *)inputs->dumps->pdata[index])->id;
}

static void drop(GcsInputs *inputs, GcsLabelTarget target, guint index) {
    if (target == GCS_LABEL_RUN)
        g_array_remove_index(inputs->run_ids, index);
    else
        g_ptr_array_remove_index(inputs->dumps, index);
}

static void drop_repeated_runs(GcsInputs *inputs) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < inputs->run_ids->len;)
        if (g_hash_table_add(seen, GSIZE_TO_POINTER(gcs_inputs_run_id(inputs, i))))
            i++;
        else
            drop(inputs, GCS_LABEL_RUN, i);
}

static bool set_labels(GcsInputs *inputs, GcsLabelTarget target, guint first, GError **error) {
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = first; i < count_of(inputs, target); i++)
        g_array_append_vals(ids, &(int64_t){id_of(inputs, target, i)}, 1);
    for (char **label = inputs->call->labels; label && *label; label++)
        if (!gcs_label_apply(inputs->store, target, ids, *label, error)) return false;
    return true;
}

/* 1 when it has every label among `picks` and one of the ids, if there are any; 0 when not; -1 on failure. */
static int is_picked(GcsInputs *inputs, GcsLabelTarget target, int64_t id, char *const *picks, GError **error) {
    g_auto(GStrv) labels = gcs_labels_dup(inputs->store, target, id, error);
    if (!labels) return -1;
    bool has_ids = false, has_its_id = false;
    for (; *picks; picks++) {
        gint64 picked_id = 0;
        if (g_ascii_string_to_signed(*picks, 10, 0, G_MAXINT64, &picked_id, NULL)) {
            has_ids = true;
            has_its_id |= picked_id == id;
        } else if (strchr(*picks, '=')) {
            if (!g_strv_contains((const char *const *)labels, *picks)) return 0;
        } else if (!g_str_equal(*picks, "last")) {
            gcs_set_error(error, GCS_ERROR_USAGE, "give an id such as 2, a label such as service=shop, or 'last'",
                          "'%s' picks no run or dump", *picks);
            return -1;
        }
    }
    return !has_ids || has_its_id;
}

static bool pick(GcsInputs *inputs, GcsLabelTarget target, GStrv picks, GError **error) {
    if (!picks) return true;
    bool only_last = g_strv_contains((const char *const *)picks, "last"), found = false;
    for (guint i = count_of(inputs, target); i-- > 0;) {
        int picked = only_last && found ? 0 : is_picked(inputs, target, id_of(inputs, target, i), picks, error);
        if (picked < 0) return false;
        if (!picked) drop(inputs, target, i);
        found |= picked;
    }
    g_autofree char *list = g_strjoinv(" ", picks);
    return found || gcs_fail(error, GCS_ERROR_USAGE, "'gcsift report' on the same inputs shows their ids and labels",
                             "no %s matches '%s'", target == GCS_LABEL_RUN ? "run" : "dump", list);
}

static bool read_all(GcsInputs *inputs, const Sorted *sorted, GcsNode *runs, GcsNode *dumps, GError **error) {
    const GcsInvocation *call = inputs->call;
    bool whole_store = sorted->database || (call->db && !inputs->sources->len);
    if (whole_store && (!gcs_inputs_list_runs(inputs, error) || !gcs_inputs_list_dumps(inputs, error))) return false;
    guint stored_runs = inputs->run_ids->len, stored_dumps = inputs->dumps->len;
    if (sorted->logs->len && !gcs_inputs_add_logs(inputs, sorted->logs, runs, error)) return false;
    for (guint i = 0; i < sorted->dumps->len; i++)
        if (!gcs_inputs_add_dump(inputs, sorted->dumps->pdata[i], dumps, error)) return false;
    if (!whole_store && !inputs->run_ids->len && !inputs->dumps->len && sorted->logs->len)
        return gcs_fail(error, GCS_ERROR_INPUT, "start the JVM with -Xlog:gc*:file=gc.log to get a log",
                        "cannot read '%s': neither it nor any file beside it is a GC log or a heap dump",
                        ((const GcsSource *)sorted->logs->pdata[0])->name);
    if (!set_labels(inputs, GCS_LABEL_RUN, stored_runs, error) ||
        !set_labels(inputs, GCS_LABEL_DUMP, stored_dumps, error))
        return false;
    drop_repeated_runs(inputs);
    return pick(inputs, GCS_LABEL_RUN, call->runs, error) && pick(inputs, GCS_LABEL_DUMP, call->dumps, error) &&
           gcs_store_commit(inputs->store, error);
}

static GcsInputs *inputs_new(const GcsInvocation *call) {
    GcsInputs *inputs = g_new(GcsInputs, 1);
    *inputs = (GcsInputs){.call = call,
                          .sources = gcs_sources_new(),
                          .run_ids = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                          .dumps = g_ptr_array_new_with_free_func(gcs_dump_input_free)};
    return inputs;
}

GcsInputs *gcs_inputs_open_empty(const GcsInvocation *call, GError **error) {
    g_autoptr(GcsInputs) inputs = inputs_new(call);
    inputs->store = gcs_store_open_temporary(NULL, error);
    return inputs->store ? g_steal_pointer(&inputs) : NULL;
}

GcsInputs *gcs_inputs_open_telling(const GcsInvocation *call, char *const *paths, GcsNode *runs, GcsNode *dumps,
                                   GError **error) {
    if (!*paths && !call->db) {
        gcs_usage_fail(call, error, "%s needs an input; '-' reads standard input", call->command->name);
        return NULL;
    }
    g_autoptr(GcsInputs) inputs = inputs_new(call);
    for (; *paths; paths++)
        if (!gcs_sources_add(inputs->sources, *paths, call->warnings, error)) return NULL;
    g_auto(Sorted) sorted = {g_ptr_array_new(), g_ptr_array_new(), NULL};
    if (!sort_sources(inputs, &sorted, error)) return NULL;
    inputs->store = open_store(inputs, &sorted, error);
    if (!inputs->store || !read_all(inputs, &sorted, runs, dumps, error)) return NULL;
    gcs_progress_end();
    return g_steal_pointer(&inputs);
}

GcsInputs *gcs_inputs_open(const GcsInvocation *call, char *const *paths, GError **error) {
    return gcs_inputs_open_telling(call, paths, NULL, NULL, error);
}

void gcs_inputs_free(GcsInputs *inputs) {
    if (!inputs) return;
    g_ptr_array_unref(inputs->dumps);
    gcs_store_free(inputs->store);
    g_array_unref(inputs->run_ids);
    g_ptr_array_unref(inputs->sources);
    g_free(inputs);
}

static bool need(const GcsInputs *inputs, GcsLabelTarget target, bool only_one, GError **error) {
    enum { LISTED_IDS = 10 };
    bool of_runs = target == GCS_LABEL_RUN;
    const char *command = inputs->call->command->name, *noun = of_runs ? "run" : "dump";
    guint count = count_of(inputs, target);
    if (count == 0)
        return gcs_fail(error, GCS_ERROR_LACKING,
                        of_runs
                            ? "start the JVM with -Xlog:gc*:file=gc.log, or on JDK 8 -XX:+PrintGCDetails -Xloggc:gc.log"
                            : "take one with 'jcmd PID GC.heap_dump FILE'",
                        "%s needs a %s, and the inputs hold none", command, of_runs ? "GC log" : "heap dump");
    if (count == 1 || !only_one) return true;
    g_autoptr(GString) hint = g_string_new(NULL);
    g_string_printf(hint, "pick one with --%s last, or by its id:", noun);
    for (guint i = 0; i < MIN(count, LISTED_IDS); i++)
        g_string_append_printf(hint, " %" PRId64, id_of(inputs, target, i));
    if (count > LISTED_IDS) g_string_append(hint, " ...");
    return gcs_fail(error, GCS_ERROR_USAGE, hint->str, "%s takes one %s, and the inputs hold %u", command, noun, count);
}

bool gcs_inputs_need_runs(const GcsInputs *inputs, bool only_one, GError **error) {
    return need(inputs, GCS_LABEL_RUN, only_one, error);
}

bool gcs_inputs_need_dumps(const GcsInputs *inputs, bool only_one, GError **error) {
    return need(inputs, GCS_LABEL_DUMP, only_one, error);
}
