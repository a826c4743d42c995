#include "parsers/hprof/field_layout.h"

typedef struct {
    uint32_t references, longs, ints, shorts, bytes;
} Counts;

static Counts count_fields(const GcsHeap *heap, const GcsClass *class, bool are_static) {
    Counts counts = {0};
    for (uint32_t i = class->first_field; i < class->first_field + class->field_count; i++) {
        const GcsField *field = &heap->fields[i];
        if (field->is_static != are_static || (field->is_pseudo && heap->layout.model == GCS_SIZES_JVM)) continue;
        uint32_t width = gcs_java_type_bytes(field->type, 0);
        counts.references += width == 0;
        counts.longs += width == 8;
        counts.ints += width == 4;
        counts.shorts += width == 2;
        counts.bytes += width == 1;
    }
    return counts;
}

static uint32_t primitive_bytes(Counts counts) {
    return 8 * counts.longs + 4 * counts.ints + 2 * counts.shorts + counts.bytes;
}

/* The four bytes before a class's first long take an int, or shorts and bytes, or else a narrow reference. */
static void fill_hole(Counts *counts, uint32_t reference_bytes) {
    if (counts->ints) {
        counts->ints--;
    } else if (counts->shorts || counts->bytes) {
        uint32_t shorts = MIN(counts->shorts, 2);
        counts->shorts -= shorts;
        counts->bytes -= MIN(counts->bytes, 4 - 2 * shorts);
    } else if (counts->references && reference_bytes == 4) {
        counts->references--;
    }
}

uint32_t gcs_instance_fields_end(const GcsHeap *heap, const GcsClass *class, GcsPacking packing, uint32_t start) {
    uint32_t reference_bytes = heap->layout.reference_bytes;
    Counts counts = count_fields(heap, class, false);
    if (packing == GCS_PACK_BY_CLASS && counts.longs && start % 8) {
        fill_hole(&counts, reference_bytes);
        start = gcs_round_up(start, 8);
    }
    uint32_t end = start + primitive_bytes(counts) + counts.references * reference_bytes;
    return packing == GCS_PACK_TIGHT ? end : gcs_round_up(end, reference_bytes);
}

uint32_t gcs_static_fields_bytes(const GcsHeap *heap, const GcsClass *class) {
    Counts counts = count_fields(heap, class, true);
    uint32_t references = counts.references * heap->layout.reference_bytes;
    bool pads = heap->layout.model == GCS_SIZES_JVM && counts.longs; /* the JVM puts references first */
    return gcs_round_up(references, pads ? 8 : 1) + primitive_bytes(counts);
}
