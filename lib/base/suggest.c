#include "lib/base/suggest.h"

#include <string.h>

enum { LONGEST_COMPARED = 96, SHORTEST_PART = 3, LONGEST_LIST = 60 };

static char fold(char c) { return c == '-' || c == ' ' ? '_' : g_ascii_tolower(c); }

bool gcs_names_match(const char *a, const char *b) {
    while (*a && fold(*a) == fold(*b)) a++, b++;
    return *a == *b;
}

static size_t copy_folded(char folded[LONGEST_COMPARED + 1], const char *name) {
    size_t length = 0;
    for (; name[length] && length < LONGEST_COMPARED; length++) folded[length] = fold(name[length]);
    folded[length] = '\0';
    return length;
}

/* Insertions, deletions, replacements and swaps of neighbours each count as one edit. */
static size_t count_edits(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b_length; j++) rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

const char *gcs_nearest_name(const char *typed, const char *const *names) {
    char wanted[LONGEST_COMPARED + 1], candidate[LONGEST_COMPARED + 1];
    size_t wanted_length = copy_folded(wanted, typed);
    const char *nearest = NULL;
    size_t best_cost = G_MAXSIZE;
    for (; *names; names++) {
        size_t length = copy_folded(candidate, *names);
        size_t edits = count_edits(wanted, wanted_length, candidate, length);
        /* A name with its unit left off is a likelier slip than two typing errors. */
        bool is_part =
            MIN(wanted_length, length) >= SHORTEST_PART && (strstr(candidate, wanted) || strstr(wanted, candidate));
        if (!is_part && edits > MAX(1, MAX(wanted_length, length) * 2 / 5)) continue;
        size_t cost = edits * LONGEST_COMPARED;
        if (is_part) cost = MIN(cost, LONGEST_COMPARED + edits);
        if (cost < best_cost) best_cost = cost, nearest = *names;
    }
    return nearest;
}

char *gcs_suggest_hint(const char *typed, const char *const *names) {
    const char *nearest = gcs_nearest_name(typed, names);
    if (nearest) return g_strdup_printf("did you mean '%s'?", nearest);
    if (!names[0]) return g_strdup("there is none to choose from");
    GString *hint = g_string_new("choose from: ");
    for (size_t i = 0; names[i] && i <= LONGEST_LIST; i++)
        g_string_append_printf(hint, "%s%s", i ? ", " : "", i < LONGEST_LIST ? names[i] : "...");
    return g_string_free(hint, FALSE);
}
