"""The training loop: a contrastive loss on pairs of patches, and a test for skin."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from corpus import Finger
from front_end import Array
from network import Network
from sampler import Pairs, Sampler
from scipy import linalg
from torch import Tensor
from torch.nn import functional

# Each batch holds these pairs twice, the second time mirrored. A mirror image has the same flow of
# ridges with the detail elsewhere, which makes it a hard stranger.
DRAWN_PAIRS = 192
BATCH_PAIRS = 2 * DRAWN_PAIRS
JUNK_PATTERNS = 3
JUNK_PATCHES = 8
MEMORY_BATCHES = 48
RIVALS = 8
SHARPNESS = 40
PEAK_RATE = 4.5e-3


@dataclass
class Batch:
    patches: Tensor  # the first of each pair, the second of each, then patches of no finger
    fingers: Tensor
    related: Tensor  # which pairs may show the same skin, and so are not counted as strangers


@dataclass
class Diet:
    sources: list[list[Finger]]
    shares: list[float]
    junk: list[Array]


def with_mirror_images(groups: list[Array]) -> Array:
    patches = np.concatenate(groups)[:DRAWN_PAIRS]
    return np.concatenate([patches, patches[:, :, ::-1][..., [1, 0, 3, 2]]])


def draw_batch(sampler: Sampler, diet: Diet) -> Batch:
    rng = sampler.rng
    groups: list[Pairs] = []
    while sum(len(group.first) for group in groups) < DRAWN_PAIRS:
        fingers = diet.sources[rng.choice(len(diet.sources), p=diet.shares)]
        if pairs := sampler.pairs(fingers[rng.integers(len(fingers))]):
            groups.append(pairs)
    sizes = [len(group.first) for group in groups]
    group = np.tile(np.repeat(np.arange(len(groups)), sizes)[:DRAWN_PAIRS], 2)
    finger = np.array([g.finger for g in groups])[group]
    related = (finger[:, None] == finger) & (group[:, None] != group)
    alike = linalg.block_diag(*(g.alike for g in groups))[:DRAWN_PAIRS, :DRAWN_PAIRS]
    related |= linalg.block_diag(alike, alike)
    patches = [
        with_mirror_images([g.first for g in groups]),
        with_mirror_images([g.second for g in groups]),
    ]
    for pattern in rng.integers(len(diet.junk), size=JUNK_PATTERNS):
        junk = sampler.lone_patches(diet.junk[pattern])
        patches.append(np.resize(junk, (JUNK_PATCHES, *junk.shape[1:])))
    return Batch(*map(torch.from_numpy, (np.concatenate(patches), finger, related)))


def either_way(first: Tensor, second: Tensor) -> Tensor:
    return torch.maximum(first @ second.mT, first.flip(-1) @ second.mT)


class Memory:
    """Recent descriptors. A login picks the likest of thousands, so training must face as many."""

    def __init__(self) -> None:
        size = MEMORY_BATCHES * BATCH_PAIRS
        self.descriptors = torch.zeros(size, 128, dtype=torch.bfloat16)
        self.traits = torch.zeros(size, 2)
        self.fingers = torch.zeros(size, dtype=torch.int64)
        self.batches = 0

    def remember(self, descriptors: Tensor, traits: Tensor, fingers: Tensor) -> None:
        start = self.batches % MEMORY_BATCHES * BATCH_PAIRS
        rows = slice(start, start + BATCH_PAIRS)
        self.descriptors[rows], self.traits[rows] = descriptors.detach(), traits.detach()
        self.fingers[rows] = fingers
        self.batches += 1

    @torch.no_grad()
    def likest(self, descriptors: Tensor) -> Tensor:
        """The best in each of the best columns: much quicker to find than the very best."""
        table = descriptors.bfloat16() @ self.descriptors.T
        table = table.view(len(descriptors), MEMORY_BATCHES, BATCH_PAIRS)
        columns = table.amax(1).float().topk(RIVALS).indices
        rows = table.gather(2, columns[:, None].expand(-1, MEMORY_BATCHES, -1)).argmax(1)
        return rows * BATCH_PAIRS + columns


def log_odds(cosines: Tensor, first: Tensor, second: Tensor) -> Tensor:
    """That two patches show the same skin, given the weight and the neutral cosine of each."""
    neutral = (first[..., 1] + second[..., 1]) / 2
    return SHARPNESS * first[..., 0] * second[..., 0] * (cosines - neutral)


def losses(network: Network, batch: Batch, memory: Memory) -> dict[str, Tensor]:
    seen = network(batch.patches)
    count = BATCH_PAIRS
    first, second = seen.descriptors[: 2 * count].chunk(2)
    traits = torch.stack([seen.weights, seen.neutrals], 1)
    first_traits, second_traits = traits[: 2 * count].chunk(2)

    cosines = (first * second).sum(1)
    same = log_odds(cosines, first_traits, second_traits)
    table = either_way(first, second)
    near = (
        log_odds(table, first_traits[:, None], second_traits).masked_fill(batch.related, -30).exp()
    )
    found = memory.likest(first)
    remembered = log_odds(
        (first[:, None] * memory.descriptors[found]).sum(2),
        first_traits[:, None],
        memory.traits[found],
    )
    unusable = (memory.fingers[found] == batch.fingers[:, None]) | (memory.fingers[found] == 0)
    remembered = remembered.masked_fill(unusable, -30).exp()
    memory.remember(second, second_traits, batch.fingers)
    every = near.sum(1) + remembered.sum(1)
    # Against the batch's strangers as a whole too, since one threshold serves every finger.
    rivals = (near.sum(0), every, every.mean())
    is_skin = (torch.arange(len(seen.skin_logits)) < 2 * count).float()
    skin = functional.binary_cross_entropy_with_logits(seen.skin_logits, is_skin, reduction="none")
    return {
        "match": torch.stack([functional.softplus(r.log() - same).mean() for r in rivals]).mean(),
        "skin": (skin[: 2 * count].mean() + skin[2 * count :].mean()) / 2,
        # Hashes and bits are spent best on descriptors that use every direction alike.
        "crowding": table.masked_fill(batch.related, 0).square().mean(),
        "cosine": cosines.mean(),
        "weight": first_traits[:, 0].mean(),
        "neutral": first_traits[:, 1].mean(),
    }


def evaluate(network: Network, held_out: list[Batch]) -> str:
    network.eval()
    memory = Memory()
    with torch.no_grad():
        results = [losses(network, batch, memory) for batch in held_out]
    network.train()
    return " ".join(f"{k} {np.mean([r[k].item() for r in results]):.3f}" for k in results[0])


def fit(
    network: Network, sampler: Sampler, diet: Diet, steps: int, held_out: list[Batch]
) -> Iterator[int]:
    """Trains, pausing every 500 steps so that the caller can save."""
    kernels = [p for p in network.parameters() if p.dim() == 2]
    others = [p for p in network.parameters() if p.dim() != 2]
    optimisers = (
        torch.optim.Muon(kernels, weight_decay=0.06, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(others),
    )
    start, recent, memory = time.process_time(), [], Memory()
    for step in range(1, steps + 1):
        rate = PEAK_RATE * min(step / 50, 1 - (step - 1) / steps)
        loss = losses(network, draw_batch(sampler, diet), memory)
        network.zero_grad()
        (loss["match"] + 0.3 * loss["skin"] + 15 * loss["crowding"]).backward()
        recent.append(loss["match"].item())
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        if step % 500 == 0 or step == steps:
            print(
                f"step {step}/{steps}, {time.process_time() - start:.0f} s:",
                f"match {np.mean(recent):.3f}; held out: {evaluate(network, held_out)}",
                flush=True,
            )
            recent.clear()
            yield step
