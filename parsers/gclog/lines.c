#include "parsers/gclog/lines.h"

#include <errno.h>
#include <string.h>

enum { WIDE_BYTES = 64 * 1024, BUFFER_BYTES = 2 * GCS_MAX_LINE_BYTES };

struct GcsLines {
    GcsStream *stream;
    char *buffer;
    size_t start, end;
    char separator;
    bool is_drained;
    GIConv from_utf16; /* NULL for bytes */
    char *wide;
    size_t wide_length;
};

GcsLines *gcs_lines_open(const GcsSource *source, GError **error) {
    g_autoptr(GcsLines) lines = g_new0(GcsLines, 1);
    lines->buffer = g_malloc(BUFFER_BYTES + 1);
    const char *head = source->head;
    bool only_returns = memchr(head, '\r', MIN(source->head_length, GCS_SOURCE_HEAD_BYTES - 4)) &&
                        !memchr(head, '\n', source->head_length);
    lines->separator = only_returns ? '\r' : '\n';
    if (g_str_has_prefix(head, "\xff\xfe") || g_str_has_prefix(head, "\xfe\xff")) {
        lines->from_utf16 = g_iconv_open("UTF-8", *head == '\xff' ? "UTF-16LE" : "UTF-16BE");
        lines->wide = g_malloc(WIDE_BYTES);
    }
    lines->stream = gcs_stream_open(source, error);
    return lines->stream ? g_steal_pointer(&lines) : NULL;
}

void gcs_lines_free(GcsLines *lines) {
    if (!lines) return;
    if (lines->wide) g_iconv_close(lines->from_utf16);
    gcs_stream_free(lines->stream);
    g_free(lines->wide);
    g_free(lines->buffer);
    g_free(lines);
}

static gssize read_wide(GcsLines *lines, GError **error) {
    gssize got =
        gcs_stream_read(lines->stream, lines->wide + lines->wide_length, WIDE_BYTES - lines->wide_length, error);
    if (got <= 0) return got;
    char *in = lines->wide, *out = lines->buffer + lines->end;
    gsize left = lines->wide_length + (size_t)got, room = BUFFER_BYTES - lines->end;
    while (g_iconv(lines->from_utf16, &in, &left, &out, &room) == (gsize)-1 && errno == EILSEQ && left >= 2)
        in += 2, left -= 2;
    memmove(lines->wide, in, lines->wide_length = left);
    lines->end = (size_t)(out - lines->buffer);
    return got;
}

static bool refill(GcsLines *lines, GError **error) {
    memmove(lines->buffer, lines->buffer + lines->start, lines->end - lines->start);
    lines->end -= lines->start;
    lines->start = 0;
    gssize got = lines->wide ? read_wide(lines, error)
                             : gcs_stream_read(lines->stream, lines->buffer + lines->end, GCS_MAX_LINE_BYTES, error);
    if (got > 0 && !lines->wide) lines->end += (size_t)got;
    lines->is_drained = got == 0;
    return got >= 0;
}

int gcs_lines_next(GcsLines *lines, char **text, size_t *length, GError **error) {
    char *first = NULL, *last = NULL;
    for (;;) {
        while (lines->start < lines->end && !lines->buffer[lines->start]) lines->start++;
        size_t count = lines->end - lines->start;
        first = lines->buffer + lines->start;
        last = memchr(first, lines->separator, count);
        if (last || count >= GCS_MAX_LINE_BYTES || (lines->is_drained && count)) break;
        if (lines->is_drained) return 0;
        if (!refill(lines, error)) return -1;
    }
    if (!last) last = lines->buffer + lines->end;
    lines->start = MIN((size_t)(last - lines->buffer) + 1, lines->end);
    while (last > first && last[-1] == '\r') last--;
    *last = '\0';
    if (*first == '\xef' && g_str_has_prefix(first, "\xef\xbb\xbf")) first += 3;
    *text = first;
    *length = (size_t)(last - first);
    return 1;
}

const GcsStream *gcs_lines_stream(const GcsLines *lines) { return lines->stream; }
