"""The product's C front end, through the library that `bridge.c` builds."""

import configparser
import ctypes
import itertools
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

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


class Image(ctypes.Structure):
    """btp_image."""

    _fields_ = (("width", ctypes.c_int), ("height", ctypes.c_int), ("pixels", ctypes.c_void_p))


@dataclass
class Cut:
    anchors: Array
    patches: Array
    normals: Array
    covered: Array


def pointer(array: Array) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def scan(image: Array) -> Any:
    if image.dtype != np.uint8 or not image.flags.c_contiguous:
        raise ValueError("a scan must be a contiguous array of bytes")
    return ctypes.byref(Image(image.shape[1], image.shape[0], pointer(image)))


class FrontEnd:
    def __init__(self, build: Path, model: Path) -> None:
        self.library = ctypes.CDLL(str(build / "tools/train/libbtp-bridge.so"))
        self.library.bridge_touch_new.restype = ctypes.c_void_p
        self.library.bridge_flow.restype = ctypes.c_bool
        self.text = (model / "constants.ini").read_text()
        settings = configparser.ConfigParser()
        settings.read_string(self.text)
        values = {k.replace("-", "_"): json.loads(v) for k, v in settings["front-end"].items()}
        self.constants = ctypes.byref(Constants(**values))

    def scale_profile(self, image: Array) -> Array:
        profile = np.zeros(SCALE_STEPS, np.float32)
        self.library.bridge_scale_profile(self.constants, scan(image), pointer(profile))
        return profile

    def cut(self, image: Array, points: Array, *, patches: bool = True) -> Cut:
        """The patches round `points` in an image that has the ridge period of 500 dpi."""
        points = np.array(points, np.float32, order="C")
        count = len(points)
        cut = Cut(
            points,
            np.empty((count if patches else 0, PATCH_WORDS, PATCH_WORDS, 4), np.uint8),
            np.empty((count, 2), np.float32),
            np.empty(count, np.bool_),
        )
        if self.library.bridge_patches(
            self.constants,
            scan(image),
            pointer(points),
            count,
            pointer(cut.patches) if patches else None,
            pointer(cut.normals),
            pointer(cut.covered),
        ):
            raise ValueError(f"the front end refuses an image of shape {image.shape}")
        return cut

    def flows(
        self, network: bytes, images: list[Array], grids: list[Array]
    ) -> Iterator[tuple[int, int, Array, Array]]:
        """For each pair of images that link: both, where the first's grid lies, and the trust."""
        model = self.text.encode() + b"\0" + network
        size = ctypes.c_size_t(len(model))
        made = (self.library.bridge_touch_new(model, size, scan(image)) for image in images)
        touches = {index: ctypes.c_void_p(touch) for index, touch in enumerate(made) if touch}
        for a, b in itertools.combinations(touches, 2):
            points, trust = grids[a].copy(), np.empty(grids[a].shape[:2], np.float32)
            arguments = (pointer(points), trust.size, pointer(trust))
            if self.library.bridge_flow(touches[a], touches[b], *arguments):
                yield a, b, points, trust
        for touch in touches.values():
            self.library.bridge_touch_free(touch)
