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
from torch import Tensor
from torch.nn import functional

BATCH_PAIRS = 384
BATCH_JUNK = 2
PEAK_RATE = 4e-3
# Drawing a batch costs half as much as learning from it, so each is used again, mirrored.
REUSE_DELAY = 40


@dataclass
class Batch:
    patches: Tensor  # the first of each pair, the second of each, then patches of no finger
    related: Tensor  # which pairs may show the same skin, and so are not counted as strangers


@dataclass
class Diet:
    sources: list[list[Finger]]
    shares: list[float]
    junk: list[Array]


def draw_batch(sampler: Sampler, diet: Diet) -> Batch:
    rng = sampler.rng
    groups: list[Pairs] = []
    while sum(len(group.first) for group in groups) < BATCH_PAIRS:
        fingers = diet.sources[rng.choice(len(diet.sources), p=diet.shares)]
        if pairs := sampler.pairs(fingers[rng.integers(len(fingers))]):
            if rng.random() < 0.2:
                pairs.first, pairs.second = 127 - pairs.first, 127 - pairs.second
            groups.append(pairs)
    sizes = [len(group.first) for group in groups]
    group = np.repeat(np.arange(len(groups)), sizes)[:BATCH_PAIRS]
    identity = np.array([g.identity for g in groups])[group]
    related = (identity[:, None] == identity) & (group[:, None] != group)
    junk = [
        np.resize(sampler.lone_patches(diet.junk[i]), (12, *groups[0].first.shape[1:]))
        for i in rng.integers(len(diet.junk), size=BATCH_JUNK)
    ]
    patches = [
        np.concatenate([g.first for g in groups])[:BATCH_PAIRS],
        np.concatenate([g.second for g in groups])[:BATCH_PAIRS],
        *junk,
    ]
    np.fill_diagonal(related, val=True)
    return Batch(torch.from_numpy(np.concatenate(patches)), torch.from_numpy(related))


def batches(sampler: Sampler, diet: Diet) -> Iterator[Batch]:
    while True:
        drawn = [draw_batch(sampler, diet) for _ in range(REUSE_DELAY)]
        yield from drawn
        for batch in drawn:
            yield Batch(batch.patches.flip(2)[..., [1, 0, 3, 2]], batch.related)


def losses(network: Network, batch: Batch) -> dict[str, Tensor]:
    seen = network(batch.patches)
    count = BATCH_PAIRS
    first, second = seen.descriptors[:count], seen.descriptors[count : 2 * count]
    sharpness = network.log_sharpness.exp() * torch.outer(
        seen.weights[:count], seen.weights[count : 2 * count]
    )
    cosines = first @ second.T
    same = sharpness.diagonal() * (cosines.diagonal() - network.neutral)
    either_way = torch.maximum(cosines, first @ second.flip(1).T)
    strangers = (sharpness * (either_way - network.neutral)).masked_fill(batch.related, -30).exp()
    # Against the batch's strangers as a whole too, since one threshold serves every finger.
    rivals = (strangers.sum(0), strangers.sum(1), strangers.sum() / count * 4)
    is_skin = (torch.arange(len(seen.skin_logits)) < 2 * count).float()
    skin = functional.binary_cross_entropy_with_logits(seen.skin_logits, is_skin, reduction="none")
    return {
        "match": torch.stack([functional.softplus(r.log() - same).mean() for r in rivals]).mean(),
        "skin": (skin[: 2 * count].mean() + skin[2 * count :].mean()) / 2,
        "cosine": cosines.diagonal().mean(),
        "weight": seen.weights[: 2 * count].mean(),
    }


def evaluate(network: Network, held_out: list[Batch]) -> str:
    network.eval()
    with torch.no_grad():
        results = [losses(network, batch) for batch in held_out]
    network.train()
    return " ".join(f"{k} {np.mean([r[k].item() for r in results]):.3f}" for k in results[0])


def fit(network: Network, stream: Iterator[Batch], steps: int, held_out: list[Batch]) -> Iterator[int]:
    """Trains, pausing every 500 steps so that the caller can save."""
    kernels = [p for p in network.parameters() if p.dim() == 2]
    others = [p for p in network.parameters() if p.dim() != 2]
    optimisers = (
        torch.optim.Muon(kernels, weight_decay=0.06, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(others),
    )
    start, recent = time.process_time(), []
    for step, batch in zip(range(1, steps + 1), stream):
        rate = PEAK_RATE * min(step / 50, 1 - (step - 1) / steps)
        loss = losses(network, batch)
        network.zero_grad()
        (loss["match"] + 0.3 * loss["skin"]).backward()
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
