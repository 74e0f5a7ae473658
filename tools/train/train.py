"""Trains a model's network from public and synthetic fingers. docs/model.md has the recipe."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import corpus
import cv2
import numpy as np
import patterns
import torch
from export import network_bytes
from fit import Diet, draw_batch, fit
from front_end import FrontEnd
from network import Network
from sampler import Sampler

SYNTHETIC_FINGERS = 1500
SYNTHETIC_SEED = 1001
DRAWN_FINGERS = 800
JUNK_PATTERNS = 2000
# Of real, synthetic and drawn fingers.
SHARES = [0.68, 0.27, 0.05]
# Enough for the network to align real impressions with one another.
BOOTSTRAP_STEPS = 1000


def synthetic_fingers(front: FrontEnd, build: Path) -> list[corpus.Finger]:
    with tempfile.TemporaryDirectory() as folder:
        options = f"--fingers {SYNTHETIC_FINGERS} --impressions 2 --still --seed {SYNTHETIC_SEED}"
        subprocess.run([build / "tools/synth/btp-synth", folder, *options.split()], check=True)
        return corpus.synthetic_fingers(front, Path(folder))


def first_diet(front: FrontEnd, data: Path, build: Path, seed: int) -> Diet:
    rng = np.random.default_rng(seed)
    drawn = [
        corpus.still_finger(front, f"drawn/{i}", [patterns.stripes(rng, int(rng.integers(15, 60)))])
        for i in range(DRAWN_FINGERS)
    ]
    real = corpus.real_fingers(front, data, kept_out=False)
    junk = [patterns.not_a_finger(rng) for _ in range(JUNK_PATTERNS)]
    return Diet([real, synthetic_fingers(front, build), drawn], SHARES, junk)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the training data, a folder for each sensor")
    parser.add_argument("model", type=Path, help="holds constants.ini, and gets network.bin")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--steps", type=int, default=18000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--checkpoint", type=Path, help="also save PyTorch's weights here")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    cv2.setNumThreads(1)
    torch.manual_seed(arguments.seed)
    front = FrontEnd(arguments.build, arguments.model)
    diet = first_diet(front, arguments.data, arguments.build, arguments.seed)
    kept_out = corpus.real_fingers(front, arguments.data, kept_out=True)
    network, sampler = Network(), Sampler(front, arguments.seed)
    typical = draw_batch(sampler, diet).patches

    def train(steps: int, checks: list[corpus.Finger]) -> bytes:
        mild = Sampler(front, arguments.seed, severity=0.3)
        held_out = [draw_batch(mild, Diet([checks], [1], diet.junk)) for _ in range(16)]
        for _ in fit(network, sampler, diet, steps, held_out):
            if arguments.checkpoint:
                torch.save(network.state_dict(), arguments.checkpoint)
        return network_bytes(network, typical)

    first = train(BOOTSTRAP_STEPS, kept_out)
    diet.sources[0] = [corpus.aligned(front, first, finger) for finger in diet.sources[0]]
    print(sum(len(finger.flows) for finger in diet.sources[0]), "pairs of impressions aligned")
    final = train(arguments.steps, [corpus.aligned(front, first, finger) for finger in kept_out])
    (arguments.model / "network.bin").write_bytes(final)


if __name__ == "__main__":
    main()
