#include "parsers/gclog/decorators.h"

#include <math.h>
#include <string.h>

enum { MAX_DECORATORS = 12, MAX_DECORATOR_BYTES = 256 };
static const double FIRST_EPOCH_MS = 1e12; /* the year 2001; as uptime it would be 31 years */

static GcsTagKind judge_tags(const char *tags, size_t length) {
    static const struct {
        const char *tags;
        GcsTagKind kind;
    } known[] = {
        {"gc", GCS_TAGS_MAIN},
        {"gc,start", GCS_TAGS_MAIN},
        {"gc,heap", GCS_TAGS_MAIN},
        {"gc,cpu", GCS_TAGS_MAIN},
        {"gc,age", GCS_TAGS_MAIN},
        {"safepoint", GCS_TAGS_MAIN},
        {"gc,phases", GCS_TAGS_PHASES},
        {"gc,ergo", GCS_TAGS_DECISION},
        {"gc,ergo,heap", GCS_TAGS_DECISION},
        {"gc,ergo,ihop", GCS_TAGS_DECISION},
        {"gc,ergo,cset", GCS_TAGS_DECISION},
        {"gc,ihop", GCS_TAGS_DECISION},
        {"gc,stats", GCS_TAGS_UNUSED},
        {"gc,phases,start", GCS_TAGS_UNUSED},
        {"arguments", GCS_TAGS_DETAIL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (strlen(known[i].tags) == length && memcmp(known[i].tags, tags, length) == 0) return known[i].kind;
    return length > 3 && memcmp(tags, "gc,", 3) == 0 ? GCS_TAGS_DETAIL : GCS_TAGS_FOREIGN;
}

static bool read_level(const char *word, size_t length, GcsDecorators *line) {
    if (length == 4) return memcmp(word, "info", 4) == 0;
    if (length == 7) return memcmp(word, "warning", 7) == 0;
    if (length != 5) return false;
    if (memcmp(word, "debug", 5) == 0 || memcmp(word, "trace", 5) == 0) return line->is_detail = true;
    return memcmp(word, "error", 5) == 0;
}

/* A level, tags or a host's name. */
static const char *read_word(const char *word, GcsDecoratorCache *cache, GcsDecorators *line, bool *has_level) {
    const char *end = word;
    uint32_t hash = 1;
    while (*end > ' ' && *end != ']' && *end != '[' && end - word < MAX_DECORATOR_BYTES)
        hash = 33 * hash + (guchar)*end++;
    size_t length = (size_t)(end - word);
    if (!*has_level && read_level(word, length, line)) {
        *has_level = line->is_decorated = true;
        return end;
    }
    guint8 slot = (guint8)(hash ^ (hash >> 8));
    if (cache->tags[slot].hash != hash) {
        cache->tags[slot].hash = hash;
        cache->tags[slot].kind = judge_tags(word, length);
    }
    if (cache->tags[slot].kind != GCS_TAGS_FOREIGN || *has_level) {
        line->is_decorated = true;
        line->tags = word;
        line->tags_length = length;
        line->tag_kind = cache->tags[slot].kind;
    }
    return end;
}

/* A time, a process's id or a thread's. */
static const char *read_figure(const char *text, GcsDecoratorCache *cache, GcsDecorators *line, uint32_t *first_id) {
    double number = 0;
    const char *end = gcs_scan_number(text, &number);
    if (!end) return NULL;
    if (*end == '-' && end - text == 4) {
        if (!isnan(line->epoch_ms)) return strchr(end, ']');
        end = gcs_scan_date(text, &cache->dates, &line->epoch_ms);
    } else if (*end == 's') {
        line->uptime_s = number;
        end++;
    } else if (*end == 'm' && end[1] == 's') {
        if (number < FIRST_EPOCH_MS) line->uptime_s = number / 1000;
        if (number >= FIRST_EPOCH_MS && isnan(line->epoch_ms)) line->epoch_ms = number;
        end += 2;
    } else if (*end == 'n' && end[1] == 's') {
        if (isnan(line->uptime_s))
            *(isnan(line->nanos_s) ? &line->nanos_s : &line->uptime_s) = round(number / 1e6) / 1000;
        end += 2;
    } else if ((*end == ']' || *end == ' ') && number <= UINT32_MAX) {
        line->pid = *first_id;
        *first_id = (uint32_t)number;
        return end;
    } else {
        return NULL;
    }
    line->is_decorated |= end != NULL;
    return end;
}

static const char *read_decorators(const char *text, GcsDecoratorCache *cache, GcsDecorators *line) {
    bool has_level = false;
    uint32_t first_id = 0;
    for (int count = 0; *text == '[' && count < MAX_DECORATORS; count++) {
        const char *end = gcs_is_digit(text[1]) ? read_figure(text + 1, cache, line, &first_id) : NULL;
        if (!end) end = read_word(text + 1, cache, line, &has_level);
        while (*end == ' ') end++;
        if (*end != ']') return NULL;
        text = end + 1;
    }
    return text + (*text == ' ');
}

static const char *read_id(const char *text, double *gc_id) {
    if (text[0] != 'G' || text[1] != 'C' || text[2] != '(') return NULL;
    double id = 0;
    const char *end = gcs_scan_number(text + 3, &id);
    if (!end || *end != ')' || (end[1] && end[1] != ' ')) return NULL;
    *gc_id = id;
    return end + 1 + (end[1] == ' ');
}

void gcs_decorators_parse(const char *text, size_t length, GcsDecoratorCache *cache, GcsDecorators *line) {
    static const GcsDecorators blank = {.uptime_s = NAN, .epoch_ms = NAN, .gc_id = NAN, .nanos_s = NAN};
    *line = blank;
    const char *message = *text == '[' ? read_decorators(text, cache, line) : text, *end = text + length;
    const char *after_id = message ? read_id(message, &line->gc_id) : NULL;
    if (after_id) {
        message = after_id;
        if ((*message == 'Y' || *message == 'O' || *message == 'y') && message[1] == ':') {
            line->generation = *message;
            message += 2 + (message[2] == ' ');
        }
    } else if (!message || !line->is_decorated) {
        *line = blank;
        message = text;
    }
    while (*message == ' ' || *message == '\t') message++, line->indent++;
    while (end > message && (end[-1] == ' ' || end[-1] == '\t')) end--;
    line->message = message;
    line->length = (size_t)(end - message);
}

const char *gcs_decorators_find(const char *text) {
    double gc_id = 0;
    const char *start = strstr(text, "GC(");
    if (start && !read_id(start, &gc_id)) start = NULL;
    if (!start && (start = strstr(text, "][gc")) == NULL && (start = strstr(text, "][safepoint")) == NULL) return NULL;
    const char *close = *start == ']' ? start : start - text > 2 && start[-1] == ' ' ? start - 2 : NULL;
    for (int count = 0; close && *close == ']' && count < MAX_DECORATORS; count++) {
        const char *open = g_strrstr_len(text, close - text, "[");
        if (!open || close - open > MAX_DECORATOR_BYTES) break;
        start = open;
        close = open > text ? open - 1 : NULL;
    }
    return start > text ? start : NULL;
}
