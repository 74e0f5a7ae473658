/* The released models, linked in so that root trusts no path to find them. */
#include "features/model.h"

#include "model-stamp.h"

__asm__(".pushsection .rodata\n"
        "btp_model_1_start:\n"
        ".incbin \"" BTP_MODEL_FOLDER "/1/constants.ini\"\n"
        ".byte 0\n"
        ".incbin \"" BTP_MODEL_FOLDER "/1/network.bin\"\n"
        "btp_model_1_end:\n"
        ".popsection");

extern const uint8_t btp_model_1_start[] G_GNUC_INTERNAL, btp_model_1_end[] G_GNUC_INTERNAL;

static void *load_first(G_GNUC_UNUSED void *unused)
{
    return btp_model_parse(btp_model_1_start,
                           (uintptr_t)btp_model_1_end - (uintptr_t)btp_model_1_start);
}

const btp_model *btp_model_current(void)
{
    static GOnce once = G_ONCE_INIT;

    return g_once(&once, load_first, NULL);
}

const btp_model *btp_model_find(uint16_t number)
{
    const btp_model *model = btp_model_current();

    return model->number == number ? model : NULL;
}
