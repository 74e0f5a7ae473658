/* --doctor's checks. Each reports what it finds, and changes nothing. */
#pragma once

#include "command.h"

typedef enum {
    BTP_FINDING_OK,
    BTP_FINDING_WARNING,
    BTP_FINDING_PROBLEM, /* stops a fingerprint login */
} btp_finding;

typedef struct {
    const btp_command *command;
    const btp_config *config; /* the defaults, if btp.conf is wrong */
    const char *check;        /* the name of the one that is running */
    unsigned problems;
} btp_doctor;

/* `remedy` may be empty. */
void btp_doctor_note(btp_doctor *doctor, btp_finding finding, const char *remedy,
                     const char *format, ...) G_GNUC_PRINTF(4, 5);
/* A problem, with the error's usual remedy. */
void btp_doctor_note_error(btp_doctor *doctor, const GError *error);

void btp_doctor_check_reader(btp_doctor *doctor);
void btp_doctor_check_service(btp_doctor *doctor);
void btp_doctor_check_pam(btp_doctor *doctor);
void btp_doctor_check_fprintd(btp_doctor *doctor);
void btp_doctor_check_permissions(btp_doctor *doctor);
/* The host key, and then every enrolment under it. */
void btp_doctor_check_sealing(btp_doctor *doctor);
