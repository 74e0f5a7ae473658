#include <math.h>
#include <string.h>

#include "eval/stats/eigen.h"
#include "eval/stats/plot.h"
#include "eval/stats/tail.h"

static btp_scores *scores_of(const double *genuine, guint owners, const double *impostor,
                             guint strangers)
{
    btp_scores *scores = btp_scores_new();
    g_array_append_vals(scores->genuine, genuine, owners);
    g_array_append_vals(scores->impostor, impostor, strangers);
    return scores;
}

static void test_rates(void)
{
    g_autoptr(btp_scores) scores = scores_of((double[]){9, 3, 8, 7}, 4, (double[]){1, 5, 2, 0}, 4);
    g_assert_cmpfloat(btp_scores_eer(scores), ==, 0.25);

    btp_det_point strict = btp_scores_at_far(scores, 0.1);
    g_assert_cmpfloat(strict.threshold, ==, 7);
    g_assert_cmpfloat(strict.frr, ==, 0.25);
    btp_det_point loose = btp_scores_at_far(scores, 0.25);
    g_assert_cmpfloat(loose.threshold, ==, 3);
    g_assert_cmpfloat(loose.frr, ==, 0);
    g_assert_cmpfloat(btp_mean(scores->impostor), ==, 2);
    g_assert_cmpfloat(btp_quantile(scores->genuine, 0), ==, 3);
    g_assert_cmpfloat(btp_quantile(scores->genuine, 1), ==, 9);
}

static void test_ties_and_refusals(void)
{
    g_autoptr(btp_scores) apart = scores_of((double[]){2, 3}, 2, (double[]){0, 1}, 2);
    g_assert_cmpfloat(btp_scores_eer(apart), ==, 0);
    g_autoptr(btp_scores) tied = scores_of((double[]){1, 1}, 2, (double[]){1, 1, 1}, 3);
    g_assert_cmpfloat(btp_scores_eer(tied), ==, 0.5);
    g_assert_cmpfloat(btp_scores_at_far(tied, 0.9).frr, ==, 1);

    g_autoptr(btp_scores) refused =
        scores_of((double[]){5, -INFINITY}, 2, (double[]){-INFINITY, -INFINITY}, 2);
    g_assert_cmpfloat(btp_scores_at_far(refused, 1).frr, ==, 0.5);
    g_assert_cmpfloat(btp_scores_eer(refused), ==, 0.5);
}

static void test_eigen(void)
{
    double a[] = {5, 2, 2, 2};
    double values[2];
    g_assert_true(btp_eigen(2, a, NULL, values));
    g_assert_cmpfloat_with_epsilon(values[0], 6, 1e-12);
    g_assert_cmpfloat_with_epsilon(values[1], 1, 1e-12);
    g_assert_cmpfloat_with_epsilon(a[0] / a[1], 2, 1e-12);

    double between[] = {8, 0, 0, 3};
    g_assert_true(btp_eigen(2, between, (double[]){4, 0, 0, 1}, values));
    g_assert_cmpfloat_with_epsilon(values[0], 3, 1e-12);
    g_assert_cmpfloat_with_epsilon(fabs(between[2]), 0.5, 1e-12);
    g_assert_false(btp_eigen(2, a, (double[]){1, 0, 0, -1}, values));
}

static char *well_formed_svg(const btp_plot *plot)
{
    static const GMarkupParser parser = {0};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, NULL, NULL);
    char *svg = btp_plot_svg(plot);
    g_assert_true(g_markup_parse_context_parse(context, svg, -1, NULL));
    g_assert_true(g_markup_parse_context_end_parse(context, NULL));
    return svg;
}

static void test_plot_text_stays_text(void)
{
    const char *odd = "<script>&'\"\x01\xff";
    g_autoptr(btp_plot) plot = btp_plot_new(odd, (btp_axis){odd, true}, (btp_axis){odd, false});
    btp_plot_line(plot, odd, NULL, NULL, 0);
    g_autofree char *svg = well_formed_svg(plot);
    g_assert_null(strstr(svg, "<script"));
    g_assert_null(strstr(svg, "&#x1;"));
    g_assert_nonnull(strstr(svg, "&lt;script&gt;&amp;"));
}

static void test_plot_places_points(void)
{
    g_autoptr(btp_plot) plot = btp_plot_new("", (btp_axis){"x", true}, (btp_axis){"y", false});
    btp_plot_line(plot, "a", (double[]){1, 10, 20, 1e5}, (double[]){0, 5, NAN, 10}, 4);
    g_autofree char *svg = well_formed_svg(plot);
    g_assert_nonnull(strstr(svg, "'70,350 195,195 695,40 '"));
}

static void test_histogram_shares(void)
{
    g_autoptr(btp_scores) scores = scores_of((double[]){0.1, 0.2, 1.5, -INFINITY}, 4, NULL, 0);
    g_autoptr(btp_plot) plot = btp_plot_new("", (btp_axis){"x", false}, (btp_axis){"y", false});
    btp_plot_histogram(plot, "half, then a quarter", scores->genuine, 1);
    btp_plot_histogram(plot, "nothing", scores->impostor, 1);
    g_autofree char *svg = well_formed_svg(plot);
    g_assert_nonnull(strstr(svg, "'70,350 70,40 383,40 383,195 695,195 695,350 '"));
}

static void test_tail_of_an_exponential(void)
{
    enum {
        FINGERS = 300,
        FITS = 20
    };
    g_autoptr(GArray) trials = g_array_new(FALSE, FALSE, sizeof(btp_impostor_trial));
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    btp_tail fits[FITS];

    for (int i = 0; i < FINGERS * FINGERS; i++) {
        btp_impostor_trial trial = {3 - 2 * log(g_rand_double(chance)), i / FINGERS, i % FINGERS};
        g_array_append_val(trials, trial);
    }
    btp_tail_fit(trials, FINGERS, fits, FITS);
    g_assert_cmpfloat_with_epsilon(btp_tail_threshold(fits[0], 1e-5), 3 + 2 * log(1e5), 1.6);
    g_assert_cmpfloat_with_epsilon(log10(btp_tail_rate(fits[0], 3 + 2 * log(1e5))), -5, 0.4);
    for (int i = 1; i < FITS; i++) {
        g_assert_cmpfloat(fits[i].decay, !=, fits[0].decay);
        g_assert_cmpfloat_with_epsilon(fits[i].decay, 2, 1);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/scores/rates", test_rates);
    g_test_add_func("/scores/ties-and-refusals", test_ties_and_refusals);
    g_test_add_func("/eigen/known-answers", test_eigen);
    g_test_add_func("/plot/text-stays-text", test_plot_text_stays_text);
    g_test_add_func("/plot/places-points", test_plot_places_points);
    g_test_add_func("/plot/histogram-shares", test_histogram_shares);
    g_test_add_func("/tail/exponential", test_tail_of_an_exponential);
    return g_test_run();
}
