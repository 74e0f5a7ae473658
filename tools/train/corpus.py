"""The fingers to train on, and those kept out of training to set thresholds."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from front_end import USUAL_SCALE, Array, FrontEnd

FLOW_PITCH = 8
LEAST_TRUST = 0.008
HELD_OUT_PERSON = "027_"
HELD_OUT_FVC_FINGERS = ("109", "110")


@dataclass
class Flow:
    """Where the points of a grid over one impression lie in another."""

    source: int
    target: int
    positions: Array
    known: Array


@dataclass
class Finger:
    name: str
    images: list[Array]
    flows: list[Flow] = field(default_factory=list)


def held_out(name: str) -> bool:
    return name.startswith(HELD_OUT_PERSON) or name in HELD_OUT_FVC_FINGERS


def files_by_finger(folder: Path) -> dict[str, list[Path]]:
    files = defaultdict(list)
    for path in sorted(folder.iterdir()):
        files[path.stem.rpartition("_")[0]].append(path)
    return files


def read_scan(path: Path) -> Array:
    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if image is None:
        raise ValueError(f"{path} is not an image")
    return image


def flow_grid(image: Array) -> Array:
    y, x = np.mgrid[0 : image.shape[0] : FLOW_PITCH, 0 : image.shape[1] : FLOW_PITCH]
    return np.stack([x, y], -1).astype(np.float32)


def ridge_area(front: FrontEnd, image: Array) -> Array:
    grid = flow_grid(image)
    return front.cut(image, grid.reshape(-1, 2), patches=False).covered.reshape(grid.shape[:2])


def still_finger(front: FrontEnd, name: str, images: list[Array]) -> Finger:
    """A finger whose impressions all lie in one pose."""
    grid, area = flow_grid(images[0]), ridge_area(front, images[0])
    count = len(images)
    return Finger(name, images, [Flow(i, (i + 1) % count, grid, area) for i in range(count)])


def at_usual_scale(front: FrontEnd, images: list[Array]) -> list[Array]:
    step = int(np.sum([front.scale_profile(image) for image in images[:3]], 0).argmax())
    zoom = 2 ** ((USUAL_SCALE - step) / 4)
    return [cv2.resize(i, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC) for i in images]


def real_fingers(front: FrontEnd, data: Path, *, kept_out: bool) -> list[Finger]:
    """Each impression starts out paired with itself alone."""
    fingers = []
    for folder in sorted(data.iterdir()):
        for name, paths in files_by_finger(folder).items():
            if held_out(name) != kept_out:
                continue
            images = at_usual_scale(front, [read_scan(path) for path in paths])
            flows = [Flow(i, i, flow_grid(m), ridge_area(front, m)) for i, m in enumerate(images)]
            # The two Neurotechnology sensors saw the same fingers under the same names.
            fingers.append(Finger(name if "_" in name else f"{folder.name}/{name}", images, flows))
    return fingers


def synthetic_fingers(front: FrontEnd, folder: Path) -> list[Finger]:
    return [
        still_finger(front, f"synthetic/{name}", [read_scan(path) for path in paths])
        for name, paths in files_by_finger(folder).items()
    ]


def aligned(front: FrontEnd, network: bytes, finger: Finger) -> Finger:
    """Pairs the impressions with one another, by the alignment that enrolment uses."""
    found = front.flows(network, finger.images, [flow_grid(image) for image in finger.images])
    flows = [Flow(a, b, positions, trust > LEAST_TRUST) for a, b, positions, trust in found]
    return Finger(finger.name, finger.images, flows or finger.flows)
