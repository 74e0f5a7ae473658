/* For sanitised builds of btp-tpm: tpm2-tss 4.1 leaks its own context when no TPM answers. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
__attribute__((visibility("default"))) const char *__lsan_default_options(void);

const char *__lsan_default_suppressions(void)
{
    return "leak:Tss2_TctiLdr_Initialize_Ex";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
