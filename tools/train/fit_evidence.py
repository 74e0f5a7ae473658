"""Fits the [evidence] constants to the sets from `held_out.py --seen`, and prints them."""

import argparse
import ctypes
import itertools
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from corpus import files_by_finger, read_scan
from front_end import Array, Image, pointer, scan
from torch import Tensor

CLUES = ("cosine", "neighbours", "rival", "offset", "weight")
CLUE_CENTRES = torch.tensor([0.6, 0.5, 0.7, 0.3, 0.92])
# The fit looks only at this share of the impostors, and at the genuine trials that score lowest.
KEPT_SHARE = 0.05
TAIL_SHARE = 0.002
TARGET_RATE = 3e-6
LOWEST_GENUINE = 500
# A small sensor fails so much oftener that it would otherwise decide everything.
LARGE_SENSOR_WEIGHT = 3.0
STEPS = 400


@dataclass
class Trials:
    genuine: list[Array] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    impostors: list[Array] = field(default_factory=list)


def add_folder(library: ctypes.CDLL, folder: Path, trials: Trials) -> None:
    fingers = [[read_scan(path) for path in paths] for paths in files_by_finger(folder).values()]
    small = folder.name.startswith("small")
    probes: dict[tuple[int, int, int], int] = {}
    scored = []
    for owner, images in enumerate(fingers):
        order = np.roll(np.arange(len(images)), owner * 2).tolist()
        enrolled = [images[i] for i in order[: len(images) * 5 // 8]]
        scans = (Image * len(enrolled))(*(Image(*i.shape[::-1], pointer(i)) for i in enrolled))
        scale = ctypes.c_int()
        template = library.bridge_enrol(scans, len(enrolled), ctypes.byref(scale))
        for finger, number in itertools.product(range(len(fingers)), order[len(enrolled) :]):
            key = (finger, number, scale.value)
            if template and key not in probes:
                probes[key] = library.bridge_probe(scan(fingers[finger][number]), scale)
            if not template or not probes[key]:
                continue
            clues = np.zeros((library.bridge_anchors(), 1 + len(CLUES)), np.float32)
            score = library.bridge_clues(
                *map(ctypes.c_void_p, (template, probes[key])), pointer(clues)
            )
            if finger == owner:
                trials.genuine.append(clues)
                trials.weights.append(1 if small else LARGE_SENSOR_WEIGHT)
            else:
                scored.append((score, clues))
    scored.sort(key=lambda trial: -trial[0])
    trials.impostors += [clues for _, clues in scored[: int(len(scored) * KEPT_SHARE)]]


def evidence(clues: Tensor, slopes: Tensor, shape: Tensor) -> Tensor:
    """btp_evidence, in a form that has a gradient."""
    neutral, curve, mean_share, area_bonus = shape * torch.tensor([1, 5, 5, 0.2])
    excess = ((clues[..., 1:] - CLUE_CENTRES) @ slopes - neutral).relu()
    areas = clues[..., 0] / 100
    total, overlap = (areas * excess * (1 + curve * excess)).sum(1), 1 + areas.sum(1)
    return total / overlap.sqrt() + mean_share * total / overlap + area_bonus * overlap.sqrt()


def fit(trials: Trials) -> dict[str, float]:
    """Minimises a smooth count of false rejects, at a threshold that the impostors' tail sets."""
    genuine, impostors = (torch.from_numpy(np.stack(t)) for t in (trials.genuine, trials.impostors))
    weights = torch.tensor(trials.weights)
    tail = int(len(impostors) / KEPT_SHARE * TAIL_SHARE)
    slopes = torch.tensor([1.46, -0.33, -0.46, -0.13, 1.65], requires_grad=True)
    shape = torch.tensor([-0.05, 0.48, 0.36, 0.1], requires_grad=True)
    optimiser = torch.optim.Adam([slopes, shape])
    for step in range(STEPS):
        optimiser.param_groups[0]["lr"] = 0.01 * (1 - step / STEPS)
        if step % 50 == 0:
            lowest = evidence(genuine, slopes, shape).argsort()[:LOWEST_GENUINE]
            highest = evidence(impostors, slopes, shape).topk(3 * tail).indices
        top = evidence(impostors[highest], slopes, shape).topk(tail).values
        decay = top.mean() - top[-1]
        threshold = top[-1] + decay * np.log(TAIL_SHARE / TARGET_RATE)
        misses = torch.sigmoid((threshold - evidence(genuine[lowest], slopes, shape)) / decay / 1.5)
        optimiser.zero_grad()
        (misses * weights[lowest]).mean().backward()
        optimiser.step()
    neutral, curve, mean_share, area_bonus = shape.tolist()
    return {
        **dict(zip(CLUES, slopes.tolist(), strict=True)),
        "neutral": neutral + (CLUE_CENTRES @ slopes).item(),
        "curve": 5 * curve,
        "mean-share": 5 * mean_share,
        "area-bonus": 0.2 * area_bonus,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--build", type=Path, default=Path("build"), help="with the model built in")
    arguments = parser.parse_args()
    library = ctypes.CDLL(str(arguments.build / "tools/train/libbtp-bridge.so"))
    library.bridge_enrol.restype = library.bridge_probe.restype = ctypes.c_void_p
    library.bridge_clues.restype = ctypes.c_float
    trials = Trials()
    for folder in sorted(arguments.sets.iterdir()):
        add_folder(library, folder, trials)
    print("[evidence]", *(f"{name}={value:.3f}" for name, value in fit(trials).items()), sep="\n")


if __name__ == "__main__":
    main()
