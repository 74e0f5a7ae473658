/*
 * libfprint exports neither its matcher nor a way to make an image, so whole verifications are run.
 * It extracts minutiae in a worker thread, and matches in one turn of the main loop. The worker's
 * time and that one turn's are what is charged to it.
 */
#include "eval/speed/peer.h"

#include <gio/gunixsocketaddress.h>
#include <glib/gstdio.h>

#include "eval/cli.h"
#include "eval/speed/clock.h"

/* libfprint deems a reader too hot after three busy minutes, but a new context starts cold. */
#define REOPEN_AFTER (60 * G_TIME_SPAN_SECOND)

struct btp_peer {
    char *folder;
    char *socket;
    FpContext *context;
    FpDevice *device;
    GSocketConnection *feed;
    gint64 opened;

    /* The operation in progress. */
    GAsyncResult *result;
    GByteArray *message;
    bool wants_image;
    double turn_began_ms;
    double matching_ms;
};

static void close_reader(btp_peer *peer)
{
    g_clear_object(&peer->feed);
    if (peer->device && fp_device_is_open(peer->device))
        fp_device_close_sync(peer->device, NULL, NULL);
    peer->device = NULL;
    g_clear_object(&peer->context);
}

static bool ready_reader(btp_peer *peer, GError **error)
{
    if (peer->feed && g_get_monotonic_time() - peer->opened < REOPEN_AFTER)
        return true;
    close_reader(peer);
    peer->context = fp_context_new();
    peer->opened = g_get_monotonic_time();

    GPtrArray *devices = fp_context_get_devices(peer->context);

    if (devices->len == 0) {
        g_set_error(error, BTP_TOOL_ERROR, 0, "this libfprint lacks the virtual_image driver");
        return false;
    }
    peer->device = devices->pdata[0];
    if (!fp_device_open_sync(peer->device, NULL, error))
        return false;

    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_autoptr(GSocketAddress) address = g_unix_socket_address_new(peer->socket);

    g_socket_client_set_enable_proxy(client, FALSE);
    peer->feed = g_socket_client_connect(client, G_SOCKET_CONNECTABLE(address), NULL, error);
    return peer->feed != NULL;
}

btp_peer *btp_peer_new(GError **error)
{
    g_autoptr(btp_peer) peer = g_new0(btp_peer, 1);

    peer->message = g_byte_array_new();
    peer->folder = g_dir_make_tmp("btp-eval-XXXXXX", error);
    if (!peer->folder)
        return NULL;
    peer->socket = g_build_filename(peer->folder, "reader", NULL);
    g_setenv("FP_VIRTUAL_IMAGE", peer->socket, TRUE);
    /* The list was renamed in libfprint 1.94.7. */
    g_setenv("FP_DRIVERS_WHITELIST", "virtual_image", TRUE);
    g_setenv("FP_DRIVERS_ALLOWLIST", "virtual_image", TRUE);
    return ready_reader(peer, error) ? g_steal_pointer(&peer) : NULL;
}

void btp_peer_free(btp_peer *peer)
{
    if (!peer)
        return;
    close_reader(peer);
    if (peer->folder) {
        g_unlink(peer->socket);
        g_rmdir(peer->folder);
    }
    g_byte_array_unref(peer->message);
    g_free(peer->socket);
    g_free(peer->folder);
    g_free(peer);
}

/* Asynchronous, because this same thread must also read the other end. */
static void send_image(btp_peer *peer, const btp_image *image)
{
    const int32_t header[] = {image->width, image->height};

    g_byte_array_set_size(peer->message, 0);
    g_byte_array_append(peer->message, (const uint8_t *)header, sizeof header);
    g_byte_array_append(peer->message, image->pixels, (guint)(image->width * image->height));
    g_output_stream_write_all_async(g_io_stream_get_output_stream(G_IO_STREAM(peer->feed)),
                                    peer->message->data, peer->message->len, G_PRIORITY_DEFAULT,
                                    NULL, NULL, NULL);
    peer->wants_image = false;
}

/* Runs the main loop. True when the reader awaits an image, false when the operation has ended. */
static bool await_reader(btp_peer *peer)
{
    while (!peer->result) {
        if (peer->wants_image &&
            (fp_device_get_finger_status(peer->device) & FP_FINGER_STATUS_NEEDED))
            return true;
        peer->turn_began_ms = btp_cpu_ms(CLOCK_THREAD_CPUTIME_ID);
        g_main_context_iteration(NULL, TRUE);
    }
    return false;
}

static void on_done(G_GNUC_UNUSED GObject *device, GAsyncResult *result, void *peer)
{
    ((btp_peer *)peer)->result = g_object_ref(result);
}

static void on_stage(FpDevice *device, int stages_done, G_GNUC_UNUSED FpPrint *print, void *peer,
                     G_GNUC_UNUSED GError *error)
{
    ((btp_peer *)peer)->wants_image = stages_done < fp_device_get_nr_enroll_stages(device);
}

static void on_verdict(G_GNUC_UNUSED FpDevice *device, G_GNUC_UNUSED FpPrint *match,
                       G_GNUC_UNUSED FpPrint *print, void *data, G_GNUC_UNUSED GError *error)
{
    btp_peer *peer = data;

    peer->matching_ms = btp_cpu_ms(CLOCK_THREAD_CPUTIME_ID) - peer->turn_began_ms;
}

bool btp_peer_enrol(btp_peer *peer, const btp_sample *samples, int count, FpPrint **print,
                    GError **error)
{
    if (!ready_reader(peer, error))
        return false;

    g_autoptr(GCancellable) give_up = g_cancellable_new();
    int patience = count * fp_device_get_nr_enroll_stages(peer->device);

    peer->wants_image = true;
    fp_device_enroll(peer->device, fp_print_new(peer->device), give_up, on_stage, peer, NULL,
                     on_done, peer);
    for (int offered = 0; await_reader(peer); offered++) {
        if (offered < patience) {
            send_image(peer, &samples[offered % count].image);
        } else {
            peer->wants_image = false;
            g_cancellable_cancel(give_up);
        }
    }

    g_autoptr(GAsyncResult) result = g_steal_pointer(&peer->result);
    bool gave_up = g_cancellable_is_cancelled(give_up);

    *print = fp_device_enroll_finish(peer->device, result, gave_up ? NULL : error);
    return *print || gave_up;
}

static double other_threads_ms(void)
{
    return btp_cpu_ms(CLOCK_PROCESS_CPUTIME_ID) - btp_cpu_ms(CLOCK_THREAD_CPUTIME_ID);
}

bool btp_peer_verify(btp_peer *peer, FpPrint *print, const btp_image *image,
                     btp_peer_timing *timing, GError **error)
{
    if (!ready_reader(peer, error))
        return false;

    double before_ms = other_threads_ms();

    peer->wants_image = true;
    peer->matching_ms = 0;
    fp_device_verify(peer->device, print, NULL, on_verdict, peer, NULL, on_done, peer);
    while (await_reader(peer))
        send_image(peer, image);

    g_autoptr(GAsyncResult) result = g_steal_pointer(&peer->result);
    g_autoptr(GError) failure = NULL;

    if (!fp_device_verify_finish(peer->device, result, NULL, NULL, &failure) &&
        failure->domain != FP_DEVICE_RETRY) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    *timing = (btp_peer_timing){other_threads_ms() - before_ms, peer->matching_ms};
    return true;
}
