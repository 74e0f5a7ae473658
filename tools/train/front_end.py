"""The product's C front end, through the library that `bridge.c` builds."""

import ctypes
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SCALE_STEPS = 14
USUAL_SCALE = 4
PATCH_WORDS = 24


class Constants(ctypes.Structure):
    """btp_front_end."""

    _fields_ = (
        ("background_radius", ctypes.c_int),
        ("energy_radius", ctypes.c_int),
        ("direction_radius", ctypes.c_int),
        ("gain_floor", ctypes.c_float),
        ("area_contrast", ctypes.c_float),
        ("area_coherence", ctypes.c_float),
    )


CONSTANTS = Constants(5, 2, 5, 0.12, 0.18, 0.22)


class Image(ctypes.Structure):
    """btp_image."""

    _fields_ = (("width", ctypes.c_int), ("height", ctypes.c_int), ("pixels", ctypes.c_void_p))


@dataclass
class Cut:
    patches: Array
    normals: Array
    covered: Array


def pointer(array: Array) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def scan_arguments(image: Array) -> tuple[Any, Any]:
    if image.dtype != np.uint8 or not image.flags.c_contiguous:
        raise ValueError("a scan must be a contiguous array of bytes")
    scan = Image(image.shape[1], image.shape[0], pointer(image))
    return ctypes.byref(CONSTANTS), ctypes.byref(scan)


class FrontEnd:
    def __init__(self, build: Path) -> None:
        self.library = ctypes.CDLL(str(build / "tools/train/libbtp-bridge.so"))

    def scale_profile(self, image: Array) -> Array:
        profile = np.zeros(SCALE_STEPS, np.float32)
        self.library.bridge_scale_profile(*scan_arguments(image), pointer(profile))
        return profile

    def cut(self, image: Array, points: Array, *, patches: bool = True) -> Cut:
        """The patches round `points` in an image that has the ridge period of 500 dpi."""
        points = np.ascontiguousarray(points, np.float32)
        count = len(points)
        cut = Cut(
            np.empty((count if patches else 0, PATCH_WORDS, PATCH_WORDS, 4), np.uint8),
            np.empty((count, 2), np.float32),
            np.empty(count, np.bool_),
        )
        if self.library.bridge_patches(
            *scan_arguments(image),
            USUAL_SCALE,
            pointer(points),
            count,
            pointer(cut.patches) if patches else None,
            pointer(cut.normals),
            pointer(cut.covered),
        ):
            raise ValueError(f"the front end refuses an image of shape {image.shape}")
        return cut
