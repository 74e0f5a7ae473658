#include "lid.h"

#include <glib.h>

#include "libsystemd.h"

bool btp_lid_is_shut(void)
{
    sd_bus *bus = NULL;
    int shut = 0;

    if (BTP_SD(sd_bus_open_system, &bus) >= 0 &&
        BTP_SD(sd_bus_set_method_call_timeout, bus, G_TIME_SPAN_SECOND) >= 0)
        BTP_SD(sd_bus_get_property_trivial, bus, "org.freedesktop.login1",
               "/org/freedesktop/login1", "org.freedesktop.login1.Manager", "LidClosed", NULL, 'b',
               &shut);
    BTP_SD(sd_bus_close_unref, bus);
    return shut;
}
