#include "eval/stats/tail.h"

#include <math.h>

double btp_tail_rate(btp_tail tail, double threshold)
{
    return BTP_TAIL_SHARE * exp((tail.start - threshold) / tail.decay);
}

double btp_tail_threshold(btp_tail tail, double rate)
{
    return tail.start + tail.decay * log(BTP_TAIL_SHARE / rate);
}

static int highest_first(const void *a, const void *b)
{
    double first = ((const btp_impostor_trial *)a)->score;
    double second = ((const btp_impostor_trial *)b)->score;

    return (first < second) - (first > second);
}

static btp_tail fit_once(const GArray *trials, const double *copies)
{
    const btp_impostor_trial *first = (const btp_impostor_trial *)trials->data;
    const btp_impostor_trial *end = first + trials->len;
    double total = 0, count = 0, sum = 0;

    for (const btp_impostor_trial *trial = first; trial < end; trial++)
        total += copies[trial->enrolled] * copies[trial->probe];
    for (const btp_impostor_trial *trial = first; trial < end; trial++) {
        double weight = copies[trial->enrolled] * copies[trial->probe];

        if (count > BTP_TAIL_SHARE * total)
            return (btp_tail){trial->score, sum / count - trial->score};
        count += weight;
        sum += weight * trial->score;
    }
    return (btp_tail){NAN, NAN};
}

void btp_tail_fit(GArray *trials, int fingers, btp_tail *fits, int count)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    g_array_sort(trials, highest_first);
    for (int round = 0; round < count; round++) {
        g_autofree double *copies = g_new0(double, (size_t)fingers);

        for (int i = 0; i < fingers; i++)
            copies[round ? g_rand_int_range(chance, 0, fingers) : i]++;
        fits[round] = fit_once(trials, copies);
    }
}
