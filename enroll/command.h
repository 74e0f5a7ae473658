/* One run of btp-enroll, and its actions. */
#pragma once

#include "options.h"
#include "reader/reader.h"
#include "store/account.h"
#include "store/config.h"

typedef struct {
    const btp_options *options;
    const btp_store *store;
    const char *user;  /* as given, or the default */
    const char *actor; /* who runs this, for the log */
} btp_command;

bool btp_command_enrol(const btp_command *command, GError **error);
bool btp_command_reissue(const btp_command *command, GError **error);
bool btp_command_revoke(const btp_command *command, GError **error);
bool btp_command_list(const btp_command *command, GError **error);
bool btp_command_verify(const btp_command *command, GError **error);
bool btp_command_unlock(const btp_command *command, GError **error);
bool btp_command_doctor(const btp_command *command, GError **error);

/* --verify's touch, for one finger on a reader that is already open. */
bool btp_test_finger(const btp_command *command, const btp_config *config, btp_reader *reader,
                     const btp_account *account, btp_finger finger, GError **error);
