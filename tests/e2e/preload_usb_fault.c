/* Preloaded to make one libusb call fail. The build names the call and its result. */
__attribute__((visibility("default"))) int FAILING_CALL(void);

int FAILING_CALL(void)
{
    return RESULT;
}
