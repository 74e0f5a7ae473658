#include "reader/helper/capture.h"

#include <glib-unix.h>
#include <gusb.h>
#include <malloc.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/harden.h"

enum {
    LIFT_MS = 1000
};

typedef struct {
    GCancellable *abandoned;
    bool announced;
    bool reported;
} touch_state;

/* A short write means that the parent has gone, which the main loop will see. */
static void send_bytes(const uint8_t *bytes, size_t size)
{
    (void)send(STDIN_FILENO, bytes, size, MSG_NOSIGNAL);
}

void btp_capture_send(const btp_report *report)
{
    uint8_t bytes[BTP_REPORT_SIZE];

    btp_report_encode(report, bytes);
    send_bytes(bytes, sizeof bytes);
}

static void send_failure(const GError *error)
{
    btp_report report = {.kind = BTP_REPORT_FAILED};

    /* GUsb 0.3 gives LIBUSB_ERROR_BUSY the code for "no device". Only its message tells. */
    if (g_error_matches(error, FP_DEVICE_ERROR, FP_DEVICE_ERROR_BUSY) ||
        (error->domain == G_USB_DEVICE_ERROR && g_str_has_suffix(error->message, "[-6]"))) {
        report.error = BTP_READER_ERROR_BUSY;
        g_strlcpy(report.detail, "another program, such as fprintd, has it", sizeof report.detail);
    } else if (g_error_matches(error, FP_DEVICE_ERROR, FP_DEVICE_ERROR_REMOVED) ||
               g_error_matches(error, G_USB_DEVICE_ERROR, G_USB_DEVICE_ERROR_NO_DEVICE)) {
        report.error = BTP_READER_ERROR_REMOVED;
    } else if (g_error_matches(error, FP_DEVICE_ERROR, FP_DEVICE_ERROR_TOO_HOT)) {
        report.error = BTP_READER_ERROR_TOO_HOT;
    } else if (g_error_matches(error, G_USB_DEVICE_ERROR, G_USB_DEVICE_ERROR_PERMISSION_DENIED)) {
        report.error = BTP_READER_ERROR_NO_ACCESS;
    } else {
        report.error = BTP_READER_ERROR_FAILED;
        g_strlcpy(report.detail, error->message, sizeof report.detail);
    }
    btp_capture_send(&report);
}

static btp_retry retry_of(const GError *error)
{
    if (g_error_matches(error, FP_DEVICE_RETRY, FP_DEVICE_RETRY_TOO_SHORT))
        return BTP_RETRY_TOO_SHORT;
    if (g_error_matches(error, FP_DEVICE_RETRY, FP_DEVICE_RETRY_CENTER_FINGER))
        return BTP_RETRY_CENTRE;
    if (g_error_matches(error, FP_DEVICE_RETRY, FP_DEVICE_RETRY_REMOVE_FINGER))
        return BTP_RETRY_LIFT;
    return BTP_RETRY_GENERAL;
}

static void announce(touch_state *touch)
{
    if (touch->announced)
        return;
    touch->announced = true;
    btp_capture_send(&(btp_report){.kind = BTP_REPORT_READY});
    /* Not before the prompt, which would wait for it. No scan is put together until we return. */
    btp_harden_process();
    /* libfprint frees scans unwiped, so have the allocator overwrite them. */
    mallopt(M_PERTURB, 0xff);
}

static void on_finger_status(FpDevice *device, G_GNUC_UNUSED GParamSpec *property, void *touch)
{
    if (fp_device_get_finger_status(device) & FP_FINGER_STATUS_NEEDED)
        announce(touch);
}

static void report_touch(touch_state *touch, FpImage *image, const GError *error)
{
    size_t size;

    announce(touch);
    touch->reported = true;
    if (!image || !btp_report_image_fits(fp_image_get_width(image), fp_image_get_height(image))) {
        btp_capture_send(&(btp_report){.kind = BTP_REPORT_RETRY, .retry = retry_of(error)});
        return;
    }

    const uint8_t *pixels = fp_image_get_data(image, &size);

    btp_capture_send(&(btp_report){.kind = BTP_REPORT_IMAGE,
                                   .width = (int)fp_image_get_width(image),
                                   .height = (int)fp_image_get_height(image)});
    send_bytes(pixels, size);
}

static void on_scan(G_GNUC_UNUSED FpDevice *device, G_GNUC_UNUSED FpPrint *match, FpPrint *print,
                    void *touch, GError *error)
{
    report_touch(touch, print ? fp_print_get_image(print) : NULL, error);
}

/*
 * fp_device_capture keeps the image until the finger lifts. Identifying among no prints hands it
 * to the callback at once, and returns when the finger has lifted.
 */
static bool take_touch(FpDevice *device, touch_state *touch, GError **error)
{
    g_autoptr(GPtrArray) no_prints = g_ptr_array_new();

    touch->announced = touch->reported = false;
    fp_device_identify_sync(device, no_prints, touch->abandoned, on_scan, touch, NULL, NULL, error);
    if (*error && (*error)->domain != FP_DEVICE_RETRY)
        return false;
    if (!touch->reported)
        report_touch(touch, NULL, *error);
    g_clear_error(error);
    return true;
}

static gboolean abandon(void *data)
{
    touch_state *touch = data;

    g_cancellable_cancel(touch->abandoned);
    return G_SOURCE_REMOVE;
}

/* Keeping the reader while a scanned finger lifts stops its touch from serving the next caller. */
static gboolean on_hang_up(G_GNUC_UNUSED int fd, G_GNUC_UNUSED GIOCondition condition, void *data)
{
    touch_state *touch = data;

    g_timeout_add(touch->reported ? LIFT_MS : 0, abandon, touch);
    return G_SOURCE_REMOVE;
}

bool btp_capture_await_request(void)
{
    char request;

    return read(STDIN_FILENO, &request, 1) == 1;
}

void btp_capture_serve(FpDevice *device)
{
    /* The main context's sources outlive this call. */
    static touch_state touch;
    g_autoptr(GError) error = NULL;

    touch.abandoned = g_cancellable_new();
    g_unix_fd_add(STDIN_FILENO, G_IO_HUP, on_hang_up, &touch);
    /* Before a touch is asked for, so that the parent can open its records meanwhile. */
    if (!fp_device_open_sync(device, touch.abandoned, &error)) {
        send_failure(error);
        return;
    }
    g_signal_connect(device, "notify::finger-status", G_CALLBACK(on_finger_status), &touch);
    while (btp_capture_await_request() && take_touch(device, &touch, &error))
        continue;
    if (error)
        send_failure(error);
    fp_device_close_sync(device, NULL, NULL);
}
