/* Breaks the system calls that the store makes, through the linker's --wrap. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    FAULT_NONE,
    FAULT_KILL,      /* the process dies just before the step */
    FAULT_FAIL,      /* the step fails, once */
    FAULT_DISK_FULL, /* from the step on, whatever needs space fails */
} fault_kind;

/* Steps count from 0, starting now. */
void faults_arm(fault_kind kind, unsigned step);
/* Gives the number of steps taken since arming. */
unsigned faults_disarm(void);
/*
 * A letter for each change to the disk since arming: Write, Flush, Rename, Unlink. Flushes are
 * recorded and not carried out, since no test cuts the power.
 */
const char *faults_history(void);
