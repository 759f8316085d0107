"""Check a model's losses, gradients and one update against PyTorch. Exit with 1 if they differ."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

import torch

from fixture import Tensors, run_steps
from torch_model import build, losses
from torch_optimiser import Optimiser, gradient


def worst(ours: Tensors, theirs: Tensors) -> float:
    """Return the largest error of any tensor, relative to its norm or to a thousandth of the largest."""
    floor = max(float(value.norm()) for value in theirs.values()) / 1000
    return max(float((ours[name] - value).norm()) / max(float(value.norm()), floor) for name, value in theirs.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", type=Path, help="the program built from bench/steps")
    parser.add_argument("data", type=Path, help="a dataset")
    args, passed_on = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        fixture = run_steps(args.steps, args.data, Path(folder), ["-batch", "11", "-lines", "55", *passed_on])
    report, sets, batch = fixture.report, fixture.sets, fixture.batches[0]

    network, tokens = build(fixture.config, sets[""], exact=True), int(batch.lengths.sum())
    parts = losses(network, batch, report["settings"]["ctc_weight"])
    torch.autograd.backward(parts.pop("total"))
    errors = {f"{name} loss": abs(loss.item() / tokens / report[name] - 1) for name, loss in parts.items()}
    errors["gradients"] = worst(sets["gradient"], {name: gradient(w) for name, w in network.weights.items()})

    # The update starts from Akhar's own gradients, because Adam magnifies rounding in the tiny ones.
    optimiser = Optimiser(network.weights, report["settings"], report["rate"])
    for name, weight in network.weights.items():
        weight.grad = sets["gradient"][name] / tokens
        if name in optimiser.muon:
            optimiser.momentum[name] = sets["momentum"][name]
        else:
            optimiser.adam.state[weight] = {
                "step": torch.tensor(report["step"] - 1.0),
                "exp_avg": sets["momentum"][name],
                "exp_avg_sq": sets["variance"][name],
            }
    optimiser.step()
    errors["update"] = worst(
        {name: after - sets[""][name] for name, after in sets["after"].items()},
        {name: weight.detach() - sets[""][name] for name, weight in network.weights.items()},
    )

    for name, error in errors.items():
        print(f"{name}: relative error {error:.1e}")
    # In a deep network, rounding may put one ReLU on the other side of 0, which shows in every gradient before it.
    sys.exit(0 if all(error < (1e-2 if name == "gradients" else 2e-3) for name, error in errors.items()) else 1)


if __name__ == "__main__":
    main()
