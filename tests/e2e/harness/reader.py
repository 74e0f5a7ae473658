"""A client of libfprint's virtual reader, which listens only while a program has it open."""

import socket
import struct
from typing import NamedTuple

RETRY_GENERAL, RETRY_TOO_SHORT, RETRY_CENTRE, RETRY_LIFT = range(4)


class Image(NamedTuple):
    width: int
    height: int
    pixels: bytes


class VirtualReader:
    """Act once for each prompt: the driver drops an image that nobody is waiting for."""

    def __init__(self, path):
        self.path = path

    def send(self, *messages):
        """Each message is two integers and, for an image, its pixels."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(self.path))
            for first, second, *pixels in messages:
                connection.sendall(struct.pack("ii", first, second) + b"".join(pixels))

    def touch(self, image):
        self.send(image)

    def touch_if_open(self, image):
        try:
            self.touch(image)
        except (ConnectionError, FileNotFoundError):
            return False
        return True

    def hold(self, image):
        """Leaves the finger down."""
        self.send((-3, 0), (-4, 1), image)

    def lift(self):
        self.send((-4, 0))

    def retry(self, reason=RETRY_GENERAL):
        self.send((-1, reason))

    def fail(self, fp_device_error=0):
        self.send((-2, fp_device_error))

    def unplug(self):
        self.send((-5, 0))
