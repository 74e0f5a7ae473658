"""Writes the fingers kept out of training, and their mirror images, as sets for `btp-eval`."""

import argparse
from pathlib import Path

import cv2
import numpy as np
from conditions import Conditions
from corpus import files_by_finger, held_out, read_scan
from front_end import Array

SMALL_SIDE = 128
SWIPE_WIDTH = 144


def middle(image: Array) -> Array:
    """The centre (x, y) of the lively part."""
    pixels = image.astype(np.float32)
    energy = cv2.blur(np.abs(cv2.blur(pixels, (3, 3)) - cv2.blur(pixels, (11, 11))), (25, 25))
    rows, columns = np.nonzero(energy > 0.55 * np.quantile(energy, 0.9))
    return np.array([columns.mean(), rows.mean()])


def small_touches(rng: np.random.Generator, image: Array) -> list[Array]:
    room = np.array(image.shape[::-1]) - SMALL_SIDE
    corners = np.clip(rng.normal(middle(image) - SMALL_SIDE / 2, 22, (2, 2)), 0, room).astype(int)
    return [image[y : y + SMALL_SIDE, x : x + SMALL_SIDE] for x, y in corners]


def swipe(rng: np.random.Generator, image: Array) -> list[Array]:
    height, width = image.shape
    lines = np.arange(2 * height)
    waves = np.sin(lines * rng.uniform(0.018, 0.032) + rng.uniform(0, 2 * np.pi, (2, 1)))
    rows = np.cumsum(rng.uniform(0.91, 1.09) + 0.08 * waves[0])
    left = np.clip(rng.normal(middle(image)[0] - SWIPE_WIDTH / 2, 16), 4, width - SWIPE_WIDTH - 5)
    x, y = np.broadcast_arrays(left + 4 * waves[1, :, None] + np.arange(SWIPE_WIDTH), rows[:, None])
    maps = np.stack([x, y], -1)[rows < height - 1].astype(np.float32)
    return [cv2.remap(image, maps, None, cv2.INTER_LINEAR)]


def rough(conditions: Conditions, image: Array) -> Array:
    """Pushed out of shape, and wet, dry or scarred."""
    knots = conditions.rng.standard_normal((5, 5, 2), np.float32) * conditions.rng.uniform(2, 9)
    y, x = np.indices(image.shape, np.float32)
    maps = np.stack([x, y], -1) + cv2.resize(
        knots, image.shape[::-1], interpolation=cv2.INTER_CUBIC
    )
    pushed = cv2.remap(image, maps, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return conditions.apply(pushed, np.zeros((8, 8), np.uint8), 1.5)


def write_finger(
    rng: np.random.Generator,
    out: Path,
    group: str,
    name: str,
    images: list[Array],
    conditions: Conditions | None = None,
) -> None:
    sensors = {
        "full": images,
        "small": [touch for image in images for touch in small_touches(rng, image)],
        "swipe": [touch for image in images for touch in swipe(rng, image)],
    }
    if conditions:
        sensors["rough"] = [rough(conditions, image) for image in images]
    for sensor, touches in sensors.items():
        folder = out / f"{sensor}-{group}"
        folder.mkdir(parents=True, exist_ok=True)
        for number, touch in enumerate(touches, 1):
            cv2.imwrite(str(folder / f"{name}_{number}.png"), touch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the training data, a folder for each sensor")
    parser.add_argument("out", type=Path)
    parser.add_argument("--seen", action="store_true", help="the training fingers instead")
    arguments = parser.parse_args()
    rng = np.random.default_rng(1)
    conditions = Conditions(rng)
    for folder in sorted(arguments.data.iterdir()):
        # Each FVC set gives only two fingers, so they are pooled.
        group = "fvc" if folder.name.startswith("fvc") else folder.name
        for finger, paths in files_by_finger(folder).items():
            if held_out(finger) == arguments.seen:
                continue
            name, images = f"{folder.name}-{finger}", [read_scan(path) for path in paths]
            if arguments.seen:
                write_finger(rng, arguments.out, group, name, images, conditions)
            else:
                write_finger(rng, arguments.out, group, name, images)
                mirrored = [cv2.flip(image, 1) for image in images]
                write_finger(rng, arguments.out, group, f"{name}-mirrored", mirrored)


if __name__ == "__main__":
    main()
