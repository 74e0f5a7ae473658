#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/harden.h"
#include "base/log.h"

static void test_escape(void)
{
    static const char *const cases[][2] = {
        {"DOMAIN\\user", "DOMAIN\\user"},
        {"j\xc3\xbcrgen@realm 100%", "j\xc3\xbcrgen@realm 100%"},
        {"a\nb\r\t\x1b[2J\x7f", "a\\x0ab\\x0d\\x09\\x1b[2J\\x7f"},
        {"latin\xfc", "latin\\xfc"},
        {"cut\xe2\x80", "cut\\xe2\\x80"},
        {"\xc2\x9b", "\\xc2\\x9b"},          /* a one-character terminal escape */
        {"\xe2\x80\xa8", "\\xe2\\x80\\xa8"}, /* the line separator */
        {"\xe2\x80\x8f", "\\xe2\\x80\\x8f"}, /* the right-to-left mark */
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *escaped = btp_escape(cases[i][0]);

        g_assert_cmpstr(escaped, ==, cases[i][1]);
    }
}

static void test_any_bytes_become_one_clean_line(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 5000; round++) {
        char text[12] = "";

        for (size_t i = 0; i < sizeof text - 1; i++)
            text[i] = (char)g_rand_int_range(random, 1, 256);

        g_autofree char *escaped = btp_escape(text);

        g_assert_true(g_utf8_validate(escaped, -1, NULL));
        for (const char *at = escaped; *at; at = g_utf8_next_char(at))
            g_assert_false(g_unichar_iscntrl(g_utf8_get_char(at)));
    }
}

static void test_hardening(void)
{
    struct rlimit core;

    if (!g_test_subprocess()) {
        g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
        g_test_trap_assert_passed();
        return;
    }
    btp_harden_process();
    g_assert_cmpint(prctl(PR_GET_DUMPABLE), ==, 0);
    g_assert_no_errno(getrlimit(RLIMIT_CORE, &core));
    g_assert_cmpuint(core.rlim_max, ==, 0);
    /* More than the usual limit on locked memory must still be there to be had. */
    g_free(g_malloc0(64 << 20));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/log/escape", test_escape);
    g_test_add_func("/log/any-bytes-become-one-clean-line", test_any_bytes_become_one_clean_line);
    g_test_add_func("/harden/process", test_hardening);
    return g_test_run();
}
