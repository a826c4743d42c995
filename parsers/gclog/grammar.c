#include "parsers/gclog/grammar.h"
#include "parsers/gclog/scan.h"

#include <string.h>

enum { MAX_GROUPS = 16, BYTE_VALUES = 256 };

typedef struct Entry {
    const GcsRule *rule;
    size_t literal_length;
    pcre2_code *code;
    bool is_jit;
    struct Entry *next;
} Entry;

struct GcsGrammarIndex {
    Entry *first[BYTE_VALUES];
    bool starts[BYTE_VALUES];
    pcre2_match_data *data;
    Entry entries[];
};

static GcsGrammarIndex *index_of(GcsGrammar *grammar) {
    if (grammar->index) return grammar->index;
    GcsGrammarIndex *index = grammar->index = g_malloc0(sizeof *index + grammar->count * sizeof(Entry));
    index->data = pcre2_match_data_create(MAX_GROUPS, NULL);
    for (size_t i = grammar->count; i-- > 0;) {
        const GcsRule *rule = &grammar->rules[i];
        guchar first = (guchar)*rule->literal;
        index->entries[i] = (Entry){rule, strlen(rule->literal), .next = index->first[first]};
        index->first[first] = &index->entries[i];
        index->starts[first] = true;
    }
    return index;
}

const bool *gcs_grammar_starts(GcsGrammar *grammar) { return index_of(grammar)->starts; }

static void compile(Entry *entry) {
    int failure = 0;
    PCRE2_SIZE place = 0;
    const char *pattern = entry->rule->pattern;
    entry->code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_ANCHORED, &failure, &place, NULL);
    if (!entry->code) g_error("the pattern '%s' is wrong at %zu", pattern, place);
    entry->is_jit = pcre2_jit_compile(entry->code, PCRE2_JIT_COMPLETE) == 0;
}

static bool match_among(GcsGrammarIndex *index, Entry *entry, const char *text, size_t length, GcsMatch *match) {
    for (; entry; entry = entry->next) {
        const char *literal = entry->rule->literal;
        size_t same = 0;
        while (literal[same] && literal[same] == text[same]) same++;
        if (same < entry->literal_length || same > length) continue;
        *match = (GcsMatch){entry->rule, text, text + same, NULL, 0};
        if (!entry->rule->pattern) return true;
        if (!entry->code) compile(entry);
        match->group_count =
            (entry->is_jit ? pcre2_jit_match : pcre2_match)(entry->code, (PCRE2_SPTR)text, length, same, 0, index->data, NULL);
        if (match->group_count <= 0) continue;
        match->groups = pcre2_get_ovector_pointer(index->data);
        match->end = text + match->groups[1];
        return true;
    }
    return false;
}

bool gcs_grammar_match(GcsGrammar *grammar, const char *text, size_t length, GcsMatch *match) {
    GcsGrammarIndex *index = index_of(grammar);
    return length && (match_among(index, index->first[(guchar)*text], text, length, match) ||
                      match_among(index, index->first[0], text, length, match));
}

const char *gcs_match_start(const GcsMatch *match, int group) {
    size_t slot = 2 * (size_t)group;
    return group < match->group_count && match->groups[slot] != PCRE2_UNSET ? match->text + match->groups[slot] : NULL;
}

size_t gcs_match_length(const GcsMatch *match, int group) {
    size_t slot = 2 * (size_t)group;
    return gcs_match_start(match, group) ? match->groups[slot + 1] - match->groups[slot] : 0;
}

double gcs_match_number(const GcsMatch *match, int group) {
    const char *text = gcs_match_start(match, group);
    double number = NAN;
    if (text) gcs_scan_number(text, &number);
    return number;
}

double gcs_match_bytes(const GcsMatch *match, int group) {
    const char *text = gcs_match_start(match, group);
    double bytes = NAN;
    if (text) gcs_scan_size(text, &bytes);
    return bytes;
}

GcsOccupancy gcs_match_change(const GcsMatch *match, int first_group) {
    return (GcsOccupancy){gcs_match_bytes(match, first_group), gcs_match_bytes(match, first_group + 1),
                          gcs_match_bytes(match, first_group + 2)};
}
