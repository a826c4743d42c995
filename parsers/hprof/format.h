/* The tags of HPROF, and the sub-records that hold one object each. */
#pragma once

#include "lib/base/cursor.h"
#include "lib/model/heap.h"

enum {
    GCS_HPROF_NAME = 0x01,
    GCS_HPROF_LOAD_CLASS = 0x02,
    GCS_HPROF_FRAME = 0x04,
    GCS_HPROF_TRACE = 0x05,
    GCS_HPROF_DUMP = 0x0C,
    GCS_HPROF_LAST_PROFILE_TAG = 0x0E,
    GCS_HPROF_SEGMENT = 0x1C,
    GCS_HPROF_DUMP_END = 0x2C,

    GCS_HPROF_CLASS = 0x20,
    GCS_HPROF_INSTANCE = 0x21,
    GCS_HPROF_OBJECT_ARRAY = 0x22,
    GCS_HPROF_PRIMITIVE_ARRAY = 0x23,
};

enum {
    GCS_HPROF_RECORD_HEADER_BYTES = 9,
    GCS_HPROF_MAX_OBJECT_HEADER_BYTES = 25,
    GCS_HPROF_MAX_INSTANCE_BYTES = 16 << 20, /* a class file allows 65,535 fields */
};

typedef struct {
    uint8_t tag;
    GcsJavaType element_type; /* GCS_TYPE_NONE for an instance */
    uint32_t length, header_bytes;
    uint64_t address, class_id, value_bytes; /* a primitive array has no class id */
} GcsHprofObject;

/* Reads GCS_HPROF_MAX_OBJECT_HEADER_BYTES at most. False for any other sub-record, and for a damaged one. */
static inline __attribute__((always_inline)) bool gcs_hprof_decode_object(const uint8_t *bytes, uint32_t id_bytes,
                                                                          GcsHprofObject *object) {
    const uint8_t *rest = bytes + 1 + id_bytes + 4;
    *object = (GcsHprofObject){.tag = bytes[0], .header_bytes = 9 + 2 * id_bytes};
    object->address = gcs_load(bytes + 1, id_bytes);
    if (object->tag == GCS_HPROF_INSTANCE) {
        object->class_id = gcs_load(rest, id_bytes);
        object->value_bytes = gcs_load_u4(rest + id_bytes);
        return object->value_bytes <= GCS_HPROF_MAX_INSTANCE_BYTES;
    }
    object->length = gcs_load_u4(rest);
    if (object->tag == GCS_HPROF_OBJECT_ARRAY) {
        object->element_type = GCS_TYPE_REFERENCE;
        object->class_id = gcs_load(rest + 4, id_bytes);
        object->value_bytes = (uint64_t)object->length * id_bytes;
        return object->length <= INT32_MAX;
    }
    uint32_t width = gcs_java_type_bytes(rest[4], 0);
    object->element_type = rest[4];
    object->header_bytes = 10 + id_bytes;
    object->value_bytes = (uint64_t)object->length * width;
    return object->tag == GCS_HPROF_PRIMITIVE_ARRAY && width && object->length <= INT32_MAX;
}
