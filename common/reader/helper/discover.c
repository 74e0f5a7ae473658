#include "reader/helper/discover.h"

#include <gusb.h>

enum {
    USB_MAJOR = 189,
    USB_ADDRESSES_PER_BUS = 128,
};

static void (*construct_device)(GObject *device);
static btp_report unusable = {.kind = BTP_REPORT_FAILED, .error = BTP_READER_ERROR_ABSENT};

/*
 * libfprint lists only the devices that it could probe, and we have no access to match-on-chip
 * readers. Their owners should hear more than "no reader", so each device is noted as it is made.
 */
static void note_device(GObject *object)
{
    FpDevice *device = FP_DEVICE(object);

    construct_device(object);
    if (fp_device_has_feature(device, FP_DEVICE_FEATURE_CAPTURE))
        unusable.error = BTP_READER_ERROR_NO_ACCESS;
    else if (unusable.error == BTP_READER_ERROR_ABSENT)
        unusable.error = BTP_READER_ERROR_MATCH_ON_CHIP;
    else
        return;
    g_strlcpy(unusable.detail, fp_device_get_name(device), sizeof unusable.detail);
}

static bool on_fixed_port(GUsbDevice *usb)
{
    int minor =
        (g_usb_device_get_bus(usb) - 1) * USB_ADDRESSES_PER_BUS + g_usb_device_get_address(usb) - 1;
    g_autofree char *path = g_strdup_printf("/sys/dev/char/%d:%d/removable", USB_MAJOR, minor);
    g_autofree char *removable = NULL;

    return g_file_get_contents(path, &removable, NULL, NULL) &&
           g_str_has_prefix(removable, "fixed");
}

/* The firmware marks the ports wired inside the case. A dock's hub may say the same of its own. */
static bool is_built_in(GUsbDevice *usb)
{
    g_autoptr(GUsbDevice) below = g_object_ref(usb);
    GUsbDevice *hub;

    while (on_fixed_port(below) && (hub = g_usb_device_get_parent(below))) {
        g_object_unref(below);
        below = hub;
    }
    return g_usb_device_get_port_number(below) == 0; /* the root hub */
}

static void describe(FpDevice *device, btp_reader_info *info)
{
    const char *driver = fp_device_get_driver(device);
    g_autoptr(GObject) usb = NULL;
    g_autofree char *spi_node = NULL;

    g_object_get(device, "fpi-usb-device", &usb, "fpi-udev-data-spidev", &spi_node, NULL);
    g_strlcpy(info->name, fp_device_get_name(device), sizeof info->name);
    info->swipe = fp_device_get_scan_type(device) == FP_SCAN_TYPE_SWIPE;
    if (usb) {
        GUsbDevice *port = G_USB_DEVICE(usb);

        /*
         * One driver may serve sensors of several sizes and scales. A gadget can claim any ids, but
         * from an outside port it cannot pass for the built-in reader.
         */
        info->built_in = is_built_in(port);
        g_snprintf(info->model, sizeof info->model, "%s/%04x:%04x%s", driver,
                   g_usb_device_get_vid(port), g_usb_device_get_pid(port),
                   info->built_in ? "/built-in" : "");
    } else {
        g_strlcpy(info->model, driver, sizeof info->model);
        info->built_in = spi_node != NULL;
    }
}

/* A reader that somebody plugged in is the one that they mean, and works under a shut lid. */
static bool preferred(const btp_reader_info *info, const btp_reader_info *other)
{
    if (info->built_in != other->built_in)
        return other->built_in;
    return g_strcmp0(info->model, other->model) < 0;
}

FpDevice *btp_discover(btp_report *report)
{
    GObjectClass *device_class = g_type_class_ref(FP_TYPE_DEVICE);
    FpDevice *chosen = NULL;

    construct_device = device_class->constructed;
    device_class->constructed = note_device;

    GPtrArray *devices = fp_context_get_devices(fp_context_new());

    *report = unusable;
    for (unsigned i = 0; i < devices->len; i++) {
        FpDevice *device = devices->pdata[i];
        btp_report found = {.kind = BTP_REPORT_FOUND};

        if (!fp_device_has_feature(device, FP_DEVICE_FEATURE_CAPTURE))
            continue;
        describe(device, &found.info);
        if (!chosen || preferred(&found.info, &report->info)) {
            chosen = device;
            *report = found;
        }
    }
    /* The context drops a device that is unplugged. */
    return chosen ? g_object_ref(chosen) : NULL;
}
