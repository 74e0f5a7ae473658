"""Writes a trained network as the integers that common/features/network.c runs."""

import struct

import torch
from network import PATCH_CENTRE, PATCH_SPREAD, Network, network_input
from torch import Tensor
from torch.nn import functional

TILE = 8
GAIN_BITS = 22
OUTPUT_BITS = 26
TOP = 127


def layer_bytes(kernel: Tensor, bias: Tensor, stride: int, gains: Tensor) -> bytes:
    """`kernel` and `bias` act on the input bytes; `gains` takes the result to fixed point."""
    outputs, inputs, side, _ = kernel.shape
    steps = kernel.abs().amax((1, 2, 3)).clamp(min=1e-9) / TOP
    weights = (kernel / steps.view(-1, 1, 1, 1)).round().to(torch.int8)
    tiled = weights.view(outputs // TILE, TILE, inputs // 4, 4, side, side).permute(
        0, 4, 5, 2, 1, 3
    )
    channels = torch.stack([bias / steps, (gains * steps).clamp(1, 2**GAIN_BITS)], 1)
    return (
        struct.pack("<HBB", outputs, side, stride)
        + tiled.contiguous().numpy().tobytes()
        + channels.round().numpy().astype("<i4").tobytes()
    )


@torch.no_grad()
def network_bytes(network: Network, patches: Tensor) -> bytes:
    """`patches` show how large each activation gets."""
    values = network_input(patches)
    units = torch.full((4,), 1 / PATCH_SPREAD)
    data = struct.pack("<B", len(network.layers))
    for index, layer in enumerate(network.layers):
        kernel, bias = layer.folded()
        values = functional.conv2d(values, kernel, bias, layer.stride)
        values = values.relu() if index else values.abs()
        kernel = kernel * units.view(1, -1, 1, 1)
        if index == 0:
            bias = bias - PATCH_CENTRE * kernel.sum((1, 2, 3))
        if index == len(network.layers) - 1:
            gains = torch.full_like(bias, 2.0**OUTPUT_BITS)
        else:
            peaks = values.amax((0, 2, 3))
            units = (torch.maximum(peaks, peaks.flip(0)) * 0.8).clamp(min=1e-3) / TOP
            gains = 2.0**GAIN_BITS / units
        data += layer_bytes(kernel, bias, layer.stride, gains)
    return data
