"""Akhar's recogniser and optimiser in PyTorch, as a reference and as a peer for speed."""

from __future__ import annotations

import base64
import json
import math
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

Tensors = dict[str, Tensor]


@dataclass
class Batch:
    """Padded lines. A label's length counts its closing 0."""

    pixels: Tensor
    widths: Tensor
    tokens: Tensor
    lengths: Tensor

    def to(self, device: str) -> Batch:
        return Batch(*(tensor.to(device) for tensor in (self.pixels, self.widths, self.tokens, self.lengths)))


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


def pad(lines: list[dict[str, Any]]) -> Batch:
    """Stack lines, with as little padding as can be."""
    widths = torch.tensor([line["Image"]["W"] for line in lines])
    lengths = torch.tensor([len(line["Tokens"]) + 1 for line in lines])
    pixels = torch.zeros(len(lines), 1, lines[0]["Image"]["H"], int(widths.max()))
    tokens = torch.zeros(len(lines), int(lengths.max()), dtype=torch.long)
    for i, line in enumerate(lines):
        raw = torch.frombuffer(bytearray(base64.b64decode(line["Image"]["Pix"])), dtype=torch.uint8)
        pixels[i, 0, :, : widths[i]] = raw.view(pixels.shape[2], -1) / 128
        tokens[i, : lengths[i] - 1] = torch.tensor(line["Tokens"])
    return Batch(pixels.contiguous(memory_format=torch.channels_last), widths, tokens, lengths)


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
    batches = [pad(lines) for lines in json.loads((folder / "batches.json").read_text())]
    return Fixture(report, config, sets, batches)


def positions(x: Tensor) -> Tensor:
    """Add sinusoids of the column."""
    rates = 1000.0 ** (-torch.arange(0, x.shape[2], 2, device=x.device) / x.shape[2])
    angles = torch.arange(x.shape[1], device=x.device)[:, None] * rates
    return x + torch.stack([angles.sin(), angles.cos()], 2).flatten(1)


def used(lengths: Tensor, width: int) -> Tensor:
    """Return which columns of each line are not padding."""
    return torch.arange(width, device=lengths.device) < lengths[:, None]


class Recogniser:
    """The network, over a dictionary of weights.

    With exact set it zeroes the padding between layers, as Akhar's results require.
    A benchmark leaves that out, in PyTorch's favour.
    """

    def __init__(self, config: dict[str, Any], weights: Tensors, exact: bool) -> None:
        self.config, self.exact = config, exact
        self.weights = {name: value.clone().requires_grad_() for name, value in weights.items()}

    def pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self.weights[name + ".weight"], self.weights[name + ".bias"]

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, *self.pair(name))

    def norm(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], self.weights[name + ".gain"], self.weights[name + ".bias"])

    def conv(self, name: str, x: Tensor, widths: Tensor, stride: list[int]) -> Tensor:
        if self.exact:
            x = x * used(widths, x.shape[3])[:, None, None]
        weight, bias = self.pair(name)
        padding, groups = (weight.shape[2] // 2, weight.shape[3] // 2), x.shape[1] // weight.shape[1]
        return functional.conv2d(x, weight, bias, stride, padding, groups=groups)

    def excite(self, name: str, x: Tensor, widths: Tensor) -> Tensor:
        mean = (x * used(widths, x.shape[3])[:, None, None]).sum((2, 3)) / (widths * x.shape[2])[:, None]
        return x * self.linear(name + ".excite", self.linear(name + ".squeeze", mean).relu()).sigmoid()[..., None, None]

    def feed_forward(self, name: str, x: Tensor, swiglu: bool = False) -> Tensor:
        normal = self.norm(name + ".norm", x)
        h = self.linear(name + ".hidden", normal)
        h = h * functional.silu(self.linear(name + ".swish", normal)) if swiglu else h.relu()
        return x + self.linear(name + ".out", h)

    def attend(self, name: str, x: Tensor, memory: Tensor, heads: int, mask: Tensor | None) -> Tensor:
        """Attend under a mask, or causally if there is none."""
        q, k, v = (
            self.linear(f"{name}.{part}", source).unflatten(2, (heads, -1)).transpose(1, 2)
            for part, source in (("query", x), ("key", memory), ("value", memory))
        )
        y = functional.scaled_dot_product_attention(q, k, v, mask, is_causal=mask is None)
        return self.linear(name + ".out", y.transpose(1, 2).flatten(2))

    def encode(self, x: Tensor, widths: Tensor) -> tuple[Tensor, Tensor]:
        for i, layer in enumerate(self.config["stem"]):
            name = f"stem.{i}"
            if layer.get("separable"):
                x = self.conv(name + ".depthwise", x, widths, layer["stride"])
                x = self.linear(name, x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2).relu()
            else:
                x = self.conv(name, x, widths, layer["stride"]).relu()
            widths = (widths + layer["stride"][1] - 1) // layer["stride"][1]
            if layer.get("excite"):
                x = self.excite(name, x, widths)
        x = self.linear("project", x.permute(0, 3, 2, 1).flatten(2))
        for i in range(self.config["blocks"]):
            h = self.norm(f"blocks.{i}.norm", x).transpose(1, 2)[:, :, None]
            h = self.conv(f"blocks.{i}.hidden", h, widths, [1, 1]).relu()[:, :, 0].transpose(1, 2)
            x = x + self.linear(f"blocks.{i}.out", h)
        if attention := self.config.get("attention"):
            x, columns = positions(x), torch.arange(x.shape[1], device=x.device)
            distance, inside = (columns[:, None] - columns).abs(), used(widths, x.shape[1])[:, None, None]
            for i in range(attention["local"] + attention["global"]):
                # A column of padding sees itself, or it would see nothing.
                near = inside & (distance <= attention["reach"]) | (distance == 0)
                name, h = f"attention.{i}", self.norm(f"attention.{i}.self.norm", x)
                h = self.attend(name + ".self", h, h, attention["heads"], near if i < attention["local"] else inside)
                x = self.feed_forward(name, x + h)
        return self.norm("norm", x), widths

    def decode(self, features: Tensor, widths: Tensor, tokens: Tensor) -> Tensor:
        config = self.config["decoder"]
        memory, heads = positions(self.linear("bridge", features)), config["heads"]
        mask = used(widths, memory.shape[1])[:, None, None]
        x = positions(functional.embedding(functional.pad(tokens[:, :-1], (1, 0)), self.weights["decoder.embedding"]))
        for i in range(config["layers"]):
            name = f"decoder.{i}"
            h = self.norm(name + ".self.norm", x)
            x = x + self.attend(name + ".self", h, h, heads, None)
            if (i + 1) % config.get("cross_every", 1) == 0:
                h = self.attend(name + ".cross", self.norm(name + ".cross.norm", x), memory, heads, mask)
                x = x + self.weights[name + ".cross.gate"].tanh() * h
            x = self.feed_forward(name, x, config.get("swiglu", False))
        return self.linear("decoder.head", self.norm("decoder.norm", x))

    def __call__(self, pixels: Tensor, widths: Tensor, tokens: Tensor, lengths: Tensor) -> tuple[Tensor, ...]:
        """Return CTC's log-probabilities, each line's number of frames, and the summed attention loss."""
        features, widths = self.encode(pixels, widths)
        frames = self.config["frames"]
        logits = self.linear("ctc", features).unflatten(2, (frames, -1)).flatten(1, 2)
        targets = torch.where(used(lengths, tokens.shape[1]), tokens, -100)
        following = self.decode(features, widths, tokens).float()
        attention = functional.cross_entropy(following.flatten(0, 1), targets.flatten(), reduction="sum")
        return logits.float().log_softmax(2).transpose(0, 1), widths * frames, attention


def losses(network: Any, batch: Batch) -> tuple[Tensor, Tensor]:
    """Return the CTC and attention losses, summed over the batch."""
    log_probabilities, frames, attention = network(batch.pixels, batch.widths, batch.tokens, batch.lengths)
    ctc = functional.ctc_loss(log_probabilities, batch.tokens, frames, batch.lengths - 1, reduction="sum")
    return ctc, attention


def orthogonalise(x: Tensor) -> Tensor:
    """Take three Newton-Schulz steps on a stack of wide matrices."""
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(3):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.7750, alpha=2.0315), x, beta=3.4445)
    return x


class Optimiser:
    """Muon for the inner matrices, in stacks of one shape, and fused AdamW for the rest."""

    def __init__(self, weights: Tensors, settings: dict[str, float], rate: float) -> None:
        self.weights, self.settings, self.rate = weights, settings, rate
        outer = ("stem.0.", "ctc.", "decoder.head.")
        inner = {n: w for n, w in weights.items() if not n.startswith(outer) and ".depthwise." not in n}
        self.muon = {n: w for n, w in inner.items() if n.endswith(".weight")}
        self.momentum = {name: torch.zeros_like(w) for name, w in self.muon.items()}
        self.stacks: dict[torch.Size, list[str]] = {}
        for name, weight in self.muon.items():
            self.stacks.setdefault(weight.shape, []).append(name)
        rest = [w for name, w in weights.items() if name not in self.muon]
        groups = [
            {"params": [w for w in rest if w.dim() > 1], "weight_decay": settings["weight_decay"]},
            {"params": [w for w in rest if w.dim() == 1], "weight_decay": 0},
        ]
        self.adam = torch.optim.AdamW(groups, rate * settings["adam_ratio"], (0.9, 0.98), fused=True)

    @torch.no_grad()
    def step(self) -> None:
        torch.nn.utils.clip_grad_norm_(list(self.weights.values()), self.settings["clip"], foreach=True)
        for shape, names in self.stacks.items():
            directions = []
            for name in names:
                grad = self.weights[name].grad
                assert grad is not None
                self.momentum[name].mul_(0.95).add_(grad)
                directions.append(grad.add(self.momentum[name], alpha=0.95).flatten(1))
            x = torch.stack(directions)
            x = orthogonalise(x) if x.shape[1] <= x.shape[2] else orthogonalise(x.mT).mT
            scale = self.rate * 0.2 * math.sqrt(max(x.shape[1:]))
            for name, direction in zip(names, x, strict=True):
                weight = self.weights[name].mul_(1 - self.rate * self.settings["weight_decay"])
                weight.sub_(direction.reshape(shape), alpha=scale)
        self.adam.step()
        for weight in self.weights.values():
            weight.grad = None
