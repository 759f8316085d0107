"""What bench/steps measured, with its model and its batches as PyTorch's tensors."""

from __future__ import annotations

import base64
import json
import math
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

Tensors = dict[str, Tensor]


@dataclass
class Batch:
    """Padded lines. A label's length counts its closing 0. For a detector, tokens are the bytes of its two maps."""

    pixels: Tensor
    widths: Tensor
    tokens: Tensor
    lengths: Tensor
    # These stay on the host, where PyTorch's CTC wants them, so that it does not wait for a GPU.
    frames: Tensor
    label_lengths: Tensor

    def to(self, device: str) -> Batch:
        return replace(self, **{name: getattr(self, name).to(device) for name in ("pixels", "widths", "tokens", "lengths")})


@dataclass
class Fixture:
    """What bench/steps measured and wrote."""

    report: dict[str, Any]
    config: dict[str, Any]
    sets: dict[str, Tensors]  # "" for the weights, and "gradient", "after", "momentum", "variance"
    batches: list[Batch]


def to_torch(value: Tensor) -> Tensor:
    """Turn a weight of shape [across, down, in, out] into the layout that PyTorch is fastest with."""
    if value.dim() < 4:
        return value
    if value.shape[:2] == (1, 1):
        return value[0, 0].T.contiguous()
    return value.permute(3, 2, 1, 0).contiguous(memory_format=torch.channels_last)


def decode(text: str) -> Tensor:
    return torch.frombuffer(bytearray(base64.b64decode(text)), dtype=torch.uint8)


def pad(lines: list[dict[str, Any]], config: dict[str, Any]) -> Batch:
    """Stack lines, with as little padding as can be."""
    widths = torch.tensor([line["Image"]["W"] for line in lines])
    pixels = torch.zeros(len(lines), 1, lines[0]["Image"]["H"], int(widths.max()))
    for i, line in enumerate(lines):
        pixels[i, 0, :, : widths[i]] = decode(line["Image"]["Pix"]).view(pixels.shape[2], -1) / 128
    labels = [decode(line["Target"]).view(-1, 2) if line["Target"] else torch.tensor([*line["Tokens"], 0]) for line in lines]
    tokens, lengths = pad_sequence(labels, batch_first=True), torch.tensor([len(label) for label in labels])
    stride = math.prod(layer["stride"][1] for layer in config["stem"])
    frames = (widths + stride - 1) // stride * config["frames"]
    return Batch(pixels.contiguous(memory_format=torch.channels_last), widths, tokens, lengths, frames, lengths - 1)


def run_steps(program: Path, data: Path, folder: Path, arguments: list[str]) -> Fixture:
    """Run bench/steps, and load what it wrote."""
    command = [str(program.resolve()), "-data", str(data), "-out", str(folder), *arguments]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    sets: dict[str, Tensors] = {}
    with safe_open(folder / "model.safetensors", "pt") as file:
        config = json.loads(file.metadata()["config"])
        for key in file.keys():  # noqa: SIM118 (the file is no mapping)
            prefix, _, name = key.rpartition("/")
            sets.setdefault(prefix, {})[name] = to_torch(file.get_tensor(key))
    batches = [pad(lines, config) for lines in json.loads((folder / "batches.json").read_text())]
    return Fixture(report, config, sets, batches)
