#include "eval/parallel.h"

#include "eval/progress.h"

typedef struct {
    void (*task)(int index, void *data);
    void *data;
    btp_progress *progress;
    int count;
    int next;
} loop;

static void *work(void *data)
{
    loop *shared = data;
    int index;

    while ((index = g_atomic_int_add(&shared->next, 1)) < shared->count) {
        shared->task(index, shared->data);
        if (shared->progress)
            btp_progress_step(shared->progress);
    }
    return NULL;
}

void btp_parallel_for(const char *label, int count, void (*task)(int index, void *data), void *data)
{
    g_autoptr(btp_progress) progress = label ? btp_progress_new(label, count) : NULL;
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    loop shared = {task, data, progress, count, 0};

    for (int i = 1; i < MIN(count, (int)g_get_num_processors()); i++)
        g_ptr_array_add(threads, g_thread_new("btp-worker", work, &shared));
    work(&shared);
    for (unsigned i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
}
