#include "lib/model/heap_addresses.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* Clusters near and far, as a heap's generations and archives lie; ascending, from the boot loader's 0. */
static GArray *random_addresses_new(GRand *random) {
    GArray *addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    int shift = g_rand_int_range(random, 0, 7);
    uint64_t address = 0;
    for (int left = g_rand_int_range(random, 1, 400); left; left--) {
        g_array_append_val(addresses, address);
        int leap = g_rand_int_range(random, 0, 30) ? 0 : g_rand_int_range(random, 0, 40);
        address += (uint64_t)g_rand_int_range(random, 1, 40) << shift << leap;
    }
    return addresses;
}

static void objects_are_numbered_in_address_order(void **state G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GArray) sorted = random_addresses_new(random);
        const uint64_t *addresses = (const void *)sorted->data;
        g_autoptr(GArray) listed = g_array_copy(sorted);
        for (guint i = 0; i < sorted->len; i++)
            g_array_prepend_val(listed, addresses[g_rand_int(random) % sorted->len]);
        GcsAddressMap map = {0};
        uint32_t count = 0;
        assert_true(gcs_address_map_build(&map, (const void *)listed->data, listed->len, 1 << 24, &count, NULL));
        assert_int_equal(count, sorted->len);
        assert_true(gcs_address_map_check(&map, count));
        GcsAddressWalk walk = {&map};
        for (GcsObject object = 0; object < count; object++) {
            assert_int_equal(gcs_address_find(&map, addresses[object]), object);
            assert_int_equal(gcs_address_of(&map, object), addresses[object]);
            assert_int_equal(gcs_address_next(&walk), addresses[object]);
            if (object && addresses[object - 1] < addresses[object] - 1)
                assert_int_equal(gcs_address_find(&map, addresses[object] - 1), GCS_NO_OBJECT);
        }
        assert_int_equal(gcs_address_find(&map, UINT64_MAX), GCS_NO_OBJECT);
        gcs_address_map_clear(&map);
    }
}

static void scattered_addresses_are_refused(void **state G_GNUC_UNUSED) {
    uint64_t addresses[100];
    for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++) addresses[i] = i << 40;
    GcsAddressMap map = {0};
    assert_false(gcs_address_map_build(&map, addresses, G_N_ELEMENTS(addresses), 10000, &(uint32_t){0}, NULL));
    gcs_address_map_clear(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(objects_are_numbered_in_address_order),
                                       cmocka_unit_test(scattered_addresses_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
