#pragma once

#include "eval/stats/scores.h"

/*
 * The login matcher under the paper's protocol: impressions 4-8, FVC pairing, one seed, and so a
 * single touch enrolled. The folder must have passed btp_pipeline_new.
 */
btp_scores *btp_login_matcher_scores(const char *folder, GError **error);
