"""USB readers under umockdev: made-up ones that only enumerate, and recorded ones that scan."""

import struct

import PIL.Image

from . import build
from .reader import Image

RECORDINGS = build.SOURCE.parent / "shared/data/readers"


def preloading(*libraries):
    """A wrapper. The address sanitizer insists on coming first."""
    return ["env", "LD_PRELOAD=" + ":".join([*build.sanitizer_runtimes(), *map(str, libraries)])]


def _umockdev(directory, options, fault):
    faults = [build.BUILD / f"tests/e2e/preload_{fault}.so"] if fault else []
    libraries = preloading(*faults, "libumockdev-preload.so.0")
    return [
        "env",
        f"TMPDIR={directory}",
        "umockdev-run",
        *options,
        "--",
        *libraries,
        "FP_DEVICE_EMULATION=1",
    ]


def describe(usb_id, port="removable", address=2, hub=None):
    """A device of one empty interface, such as "08ff:5731", in umockdev's format."""
    place = "" if address == 1 else f"/1-{hub}/1-{hub}.{address}" if hub else f"/1-{address}"
    vendor, product = usb_id.split(":")
    ids = int(vendor, 16), int(product, 16)
    descriptors = (
        struct.pack("<BBHBBBBHHHBBBB", 18, 1, 0x110, 255, 255, 255, 8, *ids, 0, 0, 0, 0, 1)
        + struct.pack("<BBHBBBBB", 9, 2, 18, 1, 1, 0, 0x80, 50)
        + struct.pack("<9B", 9, 4, 0, 0, 0, 255, 255, 255, 0)
    ).hex()
    return f"""\
P: /devices/pci0000:00/0000:00:14.0/usb1{place}
N: bus/usb/001/{address:03}={descriptors.upper()}
E: SUBSYSTEM=usb
E: DEVTYPE=usb_device
E: DEVNAME=/dev/bus/usb/001/{address:03}
E: MAJOR=189
E: MINOR={address - 1}
A: dev=189:{address - 1}
A: busnum=1
A: devnum={address}
A: speed=12
A: bConfigurationValue=1
A: idVendor={vendor}
A: idProduct={product}
A: removable={port}
H: descriptors={descriptors}

"""


def plugged_in(directory, *descriptions, fault=None):
    """A wrapper that shows a program these devices and no others. `fault` is busy or denied."""
    file = directory / "devices.umockdev"
    root_hub = describe("1d6b:0002", address=1)
    file.write_text("".join([*descriptions, root_hub]))
    return _umockdev(directory, ["-d", file], fault)


def replaying(directory, name):
    """A wrapper that plays one of libfprint's recordings."""
    device, ioctls = RECORDINGS / name / "device", RECORDINGS / name / "capture.ioctl"
    if ioctls.exists():
        traffic = ["-i", f"{_first_word_after_tag(ioctls)}={ioctls}"]
    else:
        (packets,) = (RECORDINGS / name).glob("*.pcapng")
        traffic = ["-p", f"/sys{_first_word_after_tag(device)}={packets}"]
    return _umockdev(directory, ["-d", device, *traffic], None)


def _first_word_after_tag(path):
    with path.open() as file:
        return file.readline().split()[1]


def recorded_image(name):
    """What libfprint's own tests expect of a recording."""
    picture = PIL.Image.open(RECORDINGS / name / "capture.png").getchannel(0)
    return Image(*picture.size, picture.tobytes())
