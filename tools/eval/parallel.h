#pragma once

/*
 * Calls `task` once for each index below `count`, on all cores and in no fixed order, and returns
 * when all are done. Progress shows under `label`, unless that is NULL.
 */
void btp_parallel_for(const char *label, int count, void (*task)(int index, void *data),
                      void *data);
