"""Compare training speed with PyTorch in its fastest setting, on the same model, batches and threads."""

from __future__ import annotations

import argparse
import itertools
import tempfile
import time
from pathlib import Path
from typing import Any

import torch

from torch_model import Batch, Fixture, Optimiser, Recogniser, losses, run_steps


def torch_rate(fixture: Fixture, compiled: bool, bf16: bool, batches: list[Batch]) -> float:
    """Return lines a second on the second round through the batches."""
    settings = fixture.report["settings"]
    model = Recogniser(fixture.config, fixture.sets[""], exact=False)
    optimiser = Optimiser(model.weights, settings, fixture.report["rate"])
    network: Any = torch.compile(model, dynamic=True) if compiled else model
    for _ in range(2):
        start = time.perf_counter()
        for batch in batches:
            with torch.autocast("cpu", enabled=bf16):
                ctc, attention = losses(network, batch)
                loss = settings["ctc_weight"] * ctc + (1 - settings["ctc_weight"]) * attention
            torch.autograd.backward(loss / batch.lengths.sum())
            with torch.autocast("cpu", enabled=bf16):
                optimiser.step()
    return sum(len(batch.widths) for batch in batches) / (time.perf_counter() - start)


def compare(fixture: Fixture) -> float:
    """Print each setting's rate, and return Akhar's over the best of them."""
    torch.set_num_threads(fixture.report["threads"])
    precisions = [False, True]
    fp32, bf16 = (torch_rate(fixture, False, half, fixture.batches[-1:]) for half in precisions)
    if bf16 < fp32 / 2:
        print(f"  PyTorch in bf16 is left out: on one batch it is {fp32 / bf16:.0f} times slower than fp32 here")
        precisions = [False]
    best = 0.0
    for compiled, half in itertools.product([False, True], precisions):
        rate = torch_rate(fixture, compiled, half, fixture.batches)
        setting = f"{'compiled' if compiled else 'eager'}, {'bf16' if half else 'fp32'}"
        print(f"  PyTorch {torch.__version__}, {setting}: {rate:.0f} lines/s", flush=True)
        best = max(best, rate)
    ours: float = fixture.report["lines_per_second"]
    print(f"  Akhar on {fixture.report['device']}: {ours:.0f} lines/s, {ours / best:.2f} times PyTorch's best")
    return ours / best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", type=Path, help="the program built from bench/steps")
    parser.add_argument("data", type=Path, help="a dataset")
    args, passed_on = parser.parse_known_args()
    ratios = []
    for size in (16, 64):
        print(f"batches of {size}:", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            fixture = run_steps(args.steps, args.data, Path(folder), ["-batch", str(size), "-lines", "2048", *passed_on])
        ratios.append(compare(fixture))
    print(f"ratio {min(ratios):.2f}")


if __name__ == "__main__":
    main()
