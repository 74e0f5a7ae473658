#include <glib.h>
#include <sodium.h>
#include <stdbool.h>
#include <string.h>

#include "protect/share.h"

static bool gives(const btp_share *shares, int count, const uint8_t key[BTP_SHARE_SIZE])
{
    uint8_t joined[BTP_SHARE_SIZE];

    btp_share_join(shares, count, joined);
    return memcmp(joined, key, sizeof joined) == 0;
}

static void test_every_subset(void)
{
    enum {
        COUNT = 7
    };
    const uint8_t key[BTP_SHARE_SIZE] = "a key of thirty-two bytes or so";

    for (int threshold = 1; threshold <= COUNT; threshold++) {
        btp_share shares[COUNT], chosen[COUNT];
        btp_share_split(key, threshold, COUNT, shares);
        for (int subset = 0; subset < 1 << COUNT; subset++) {
            int size = 0;
            for (int i = 0; i < COUNT; i++)
                if (subset >> i & 1)
                    chosen[size++] = shares[i];
            g_assert_true(gives(chosen, size, key) == (size >= threshold));
        }
    }
}

static void test_most_shares(void)
{
    const uint8_t key[BTP_SHARE_SIZE] = {1, 2, 3};
    btp_share shares[BTP_MAX_SHARES];

    btp_share_split(key, 20, BTP_MAX_SHARES, shares);
    for (int first = 0; first <= BTP_MAX_SHARES - 20; first += 5) {
        g_assert_true(gives(shares + first, 20, key));
        g_assert_false(gives(shares + first, 19, key));
    }
    shares[20] = shares[19];
    g_assert_false(gives(shares + 1, 20, key));
    shares[0].value[31] ^= 1;
    g_assert_false(gives(shares, 20, key));
}

/* On the line 0x42 + 0x57 x, where 0x57 * 0x13 = 0xfe and 0x57 * 0x83 = 0xc1 (FIPS 197). */
static void test_known_answer(void)
{
    const btp_share shares[] = {{0x13, {0xfe ^ 0x42}}, {0x83, {0xc1 ^ 0x42}}};

    g_assert_true(gives(shares, 2, (uint8_t[BTP_SHARE_SIZE]){0x42}));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_assert_cmpint(sodium_init(), >=, 0);
    g_test_add_func("/share/every-subset", test_every_subset);
    g_test_add_func("/share/most-shares", test_most_shares);
    g_test_add_func("/share/known-answer", test_known_answer);
    return g_test_run();
}
