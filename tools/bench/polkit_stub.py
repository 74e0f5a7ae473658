"""A polkit that allows everything, for fprintd on a private bus."""

from gi.repository import Gio, GLib

INTERFACE = """
<node><interface name="org.freedesktop.PolicyKit1.Authority"><method name="CheckAuthorization">
  <arg type="(sa{sv})"/><arg type="s"/><arg type="a{ss}"/><arg type="u"/><arg type="s"/>
  <arg type="(bba{ss})" direction="out"/>
</method></interface></node>
"""

bus = Gio.bus_get_sync(Gio.BusType.SYSTEM)
bus.register_object(
    "/org/freedesktop/PolicyKit1/Authority",
    Gio.DBusNodeInfo.new_for_xml(INTERFACE).interfaces[0],
    lambda *call: call[-1].return_value(GLib.Variant("((bba{ss}))", [(True, False, {})])),
)
Gio.bus_own_name_on_connection(
    bus, "org.freedesktop.PolicyKit1", 0, lambda *_: print("ready", flush=True)
)
GLib.MainLoop().run()
