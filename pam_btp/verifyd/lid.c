#include "lid.h"

#include <glib.h>
#include <systemd/sd-bus.h>

bool btp_lid_is_shut(void)
{
    __attribute__((cleanup(sd_bus_close_unrefp))) sd_bus *bus = NULL;
    int shut = 0;

    return sd_bus_open_system(&bus) >= 0 &&
           sd_bus_set_method_call_timeout(bus, G_TIME_SPAN_SECOND) >= 0 &&
           sd_bus_get_property_trivial(bus, "org.freedesktop.login1", "/org/freedesktop/login1",
                                       "org.freedesktop.login1.Manager", "LidClosed", NULL, 'b',
                                       &shut) >= 0 &&
           shut;
}
