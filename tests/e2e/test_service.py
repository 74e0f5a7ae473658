"""Starting the verifier, its systemd units and the udev rules."""

import re
import socket
from pathlib import Path

import pytest
from harness import build, fingers, usb
from harness.caller import Caller
from harness.fingers import OWNER
from harness.process import wait_until

RULES = build.SOURCE / "udev/72-btp-readers.rules"
MATCH_ON_CHIP_DRIVERS = r"synaptics|upekts|realtek|.*moc"


def start_on_demand(machine):
    activate = ["systemd-socket-activate", "-l", machine.socket, "-E", "FP_VIRTUAL_IMAGE"]
    verifier = machine.spawn([*activate, build.VERIFYD, "--root", machine.root])
    wait_until(lambda: "Listening on" in verifier.stderr, "the socket")
    return verifier


def test_socket_activation_leaves_nothing_resident(owner):
    verifier = start_on_demand(owner)
    assert owner.login(fingers.probe(OWNER)).result == "PAM_SUCCESS"
    assert verifier.finish().status == 0


def test_a_bad_run_directory_does_not_leave_the_caller_queued(owner):
    (owner.root / "run/btp").mkdir(parents=True, exist_ok=True)
    (owner.root / "run/btp").chmod(0o777)
    verifier = start_on_demand(owner)
    assert "--doctor" in owner.login().stdout
    assert verifier.finish().status == 0 and "written by other users" in verifier.stderr


@pytest.mark.parametrize("arguments", [[], ["--lisen=x"], ["--listen=x", "extra"]])
def test_usage_errors(machine, arguments):
    done = machine.spawn([build.VERIFYD, "--root", machine.root, *arguments]).finish()
    assert done.status == 2 and done.stderr.startswith("btp-verifyd: "), done


def test_listening_replaces_only_an_abandoned_socket(machine):
    def refusal(path):
        done = machine.spawn([build.VERIFYD, "--root", machine.root, "--listen", path]).finish()
        assert done.status == 1, done
        return done.stderr

    with socket.socket(socket.AF_UNIX) as abandoned:
        abandoned.bind(str(machine.socket))
    machine.start_verifier()
    assert "in use" in refusal(machine.socket)
    assert Caller(machine).ask(machine.user) == "not_enrolled"

    notes = machine.directory / "notes"
    notes.write_text("keep")
    assert "in use" in refusal(notes)
    assert notes.read_text() == "keep"
    assert "107 bytes" in refusal(machine.directory / ("x" * 108))


def test_the_service_is_sandboxed(machine):
    """fprintd 1.94.2 is rated 5.4; lower is better."""
    unit = build.VERIFYD.with_suffix(".service")
    command = ["systemd-analyze", "security", "--offline=true", "--threshold=25", unit]
    rating = machine.spawn(command).finish()
    assert rating.status == 0 and "Overall exposure level" in rating.stdout, rating


def libfprint_devices():
    """The USB ids of each driver, from the list that libfprint installs."""
    text = next(Path("/usr/lib/udev/hwdb.d").glob("*libfprint*")).read_text()
    for driver, ids in re.findall(r"Supported by libfprint driver (\w+)\n((?:usb:.*\n)+)", text):
        for vendor, product in re.findall(r"v(\w{4})p(\w{4})", ids):
            yield driver, f"{vendor}:{product}".lower()


# udevadm test really changes nodes and links, so it gets a /dev and rules of its own. The first
# rule is a careless one, such as other packages have shipped.
UDEV_TEST = """
mount -t tmpfs none /dev && : >/dev/null
mount -t tmpfs none /usr/lib/udev/rules.d
echo 'GROUP="alice", MODE="0666", TAG+="uaccess"' >/usr/lib/udev/rules.d/60-careless.rules
cp "$1" /usr/lib/udev/rules.d
shift
exec "$@"
"""


def permissions(machine, devices):
    """What udev leaves each node with: its mode, its group, and whether the seat's user gets it."""
    paths = ["/sys" + re.findall(r"^P: (.*)", device, re.MULTILINE)[0] for device in devices]
    file = machine.directory / "devices"
    file.write_text("".join(devices))
    each = 'for path; do udevadm test "$path" 2>&1; echo END; done'
    mock = ["umockdev-run", "-d", file, "--", "sh", "-c", each, "sh", *paths]
    done = machine.spawn(["unshare", "-m", "sh", "-ec", UDEV_TEST, "sh", RULES, *mock]).finish()
    results = done.stdout.split("\nEND")[:-1]
    assert len(results) == len(devices), done
    return [
        (
            re.findall(r" MODE (\d+)", result)[-1],
            re.findall(r" GROUP (\d+)", result)[-1],
            "uaccess" in re.findall(r"^ *CURRENT_TAGS=.*", result, re.MULTILINE)[-1],
        )
        for result in results
    ]


OURS, UNTOUCHED = ("0660", "61999", False), ("0666", "61001", True)


def test_udev_gives_the_image_readers_to_the_helper_alone(accounts, machine):
    accounts.add("btp", 61999)
    drivers = {usb_id: driver for driver, usb_id in libfprint_devices()}
    drivers["046d:c31c"] = "a keyboard"
    devices = [usb.describe(usb_id, address=address) for address, usb_id in enumerate(drivers, 2)]
    found = dict(zip(drivers, permissions(machine, devices), strict=True))
    assert found == {
        usb_id: UNTOUCHED if re.fullmatch(MATCH_ON_CHIP_DRIVERS + "|a keyboard", driver) else OURS
        for usb_id, driver in drivers.items()
    }


def test_udev_covers_the_spi_reader(accounts, machine):
    def node(parent, parent_subsystem, subsystem, name, number):
        return (
            f"P: /devices/{parent}/{subsystem}/{name}\nE: SUBSYSTEM={subsystem}\n"
            f"E: DEVNAME=/dev/{name}\nE: MAJOR=240\nE: MINOR={number}\nA: dev=240:{number}\n\n"
            f"P: /devices/{parent}\nE: SUBSYSTEM={parent_subsystem}\n\n"
        )

    accounts.add("btp", 61999)
    devices = [
        node("spi-ELAN7001:00", "spi", "spidev", "spidev0.0", 0),
        node("0018:04F3:3087.0001", "hid", "hidraw", "hidraw0", 1),
        node("0003:046D:C31C.0002", "hid", "hidraw", "hidraw1", 2),
    ]
    assert permissions(machine, devices) == [OURS, OURS, UNTOUCHED]
