"""
What logind would say. Seats and sessions are files in the /run of the `accounts` fixture. The lid
is on a private bus, which this file serves when run as a program.
"""

import sys

SESSION = "7"
LID = """<node><interface name="org.freedesktop.login1.Manager">
<property name="LidClosed" type="b" access="read"/></interface></node>"""


def _write(machine, path, text):
    script = 'mkdir -p "${1%/*}" && printf %s "$2" >/run/new && mv /run/new "$1"'
    assert machine.spawn(["sh", "-c", script, "sh", path, text]).finish().status == 0


def seat(machine, uid):
    _write(machine, "/run/systemd/seats/seat0", f"ACTIVE=1\nACTIVE_UID={uid}\n")


def in_session(machine, uid, remote):
    """A wrapper. A process's session is read from its cgroup's name."""
    _write(machine, f"/run/systemd/sessions/{SESSION}", f"UID={uid}\nREMOTE={int(remote)}\n")
    scope = f"/user.slice/user-{uid}.slice/session-{SESSION}.scope"
    _write(machine, "/run/cgroup", f"1:name=systemd:{scope}\n0::{scope}\n")
    return ["sh", "-c", 'mount --bind /run/cgroup /proc/$$/cgroup && exec "$@"', "sh"]


def with_lid(machine, shut):
    """The environment of a program that is to see the lid so."""
    address = f"--address=unix:path={machine.directory}/bus"
    bus = machine.spawn(["dbus-daemon", "--session", "--print-address", address])
    env = {"DBUS_SYSTEM_BUS_ADDRESS": bus.read_line()}
    server = machine.spawn([sys.executable, __file__, str(int(shut))], env=env)
    assert server.read_line() == "ready", server
    return env


def _serve_lid(shut):
    from gi.repository import Gio, GLib

    bus = Gio.bus_get_sync(Gio.BusType.SYSTEM)
    (interface,) = Gio.DBusNodeInfo.new_for_xml(LID).interfaces
    bus.register_object(
        "/org/freedesktop/login1", interface, None, lambda *_: GLib.Variant("b", shut)
    )
    Gio.bus_own_name_on_connection(
        bus, "org.freedesktop.login1", 0, lambda *_: print("ready", flush=True)
    )
    GLib.MainLoop().run()


if __name__ == "__main__":
    _serve_lid(sys.argv[1] == "1")
