"""Compare synthesis with Pillow + OpenCV, in lines per CPU second, on the same labels and effects.

Akhar's time is its whole process: start-up, NATS, inventing the text, hashing and syncing the shards.
The peer's is only its loop.
"""

from __future__ import annotations

import argparse
import json
import resource
import struct
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

BENCH = Path(__file__).parent
FONTS = [str(BENCH.parent / f"fonts/bundled/NotoSansCham-{weight}.ttf") for weight in ("Regular", "Bold")]
PEER_LINES = 6000
WARM_LABELS = 51


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_akhar(akhar: Path, manifest: Path, folder: Path) -> float:
    """Build a dataset, write its labels to labels.txt, and return the rate."""
    before = children_seconds()
    command = [str(akhar), "synth", str(manifest), "--out", str(folder / "data"), "--jobs", "1"]
    subprocess.run(command, check=True, capture_output=True)
    seconds = children_seconds() - before
    labels, widths = [], []
    for shard in sorted(folder.glob("data/train/*.tar")):
        with tarfile.open(shard) as archive:
            for member in archive:
                file = archive.extractfile(member)
                assert file is not None
                if member.name.endswith(".txt"):
                    labels.append(file.read().decode())
                elif member.name.endswith(".png"):
                    widths.append(struct.unpack(">16xI", file.read(20))[0])
    (folder / "labels.txt").write_text("\n".join(labels), encoding="utf-8")
    rate = len(labels) / seconds
    print(f"  Akhar: {rate:.0f} lines per CPU second, mean width {sum(widths) / len(widths):.0f}", flush=True)
    return rate


def run_peer(title: str, ours: float, folder: Path, flags: list[str]) -> float:
    """Return Akhar's rate over the peer's."""
    command = [sys.executable, str(BENCH / "pillow_baseline.py"), str(folder / "labels.txt"), *FONTS, *flags]
    done = subprocess.run([*command, "--out", str(folder / "peer.tar")], check=True, stdout=subprocess.PIPE)
    report = json.loads(done.stdout)
    rate: float = report["lines_per_cpu_second"]
    print(f"  {title}: {rate:.0f}, mean width {report['mean_width']:.0f}; Akhar is {ours / rate:.1f} times that", flush=True)
    return ours / rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("akhar", type=Path, help="the akhar binary")
    akhar = parser.parse_args().akhar
    ratios = []
    for name, flags in (("clean", []), ("degraded", ["--degrade"])):
        print(f"{name} lines:", flush=True)
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            ours = run_akhar(akhar, BENCH / f"{name}.yaml", folder)
            ratios.append(run_peer("Pillow", ours, folder, [*flags, "--count", str(PEER_LINES)]))
            cached = [*flags, "--word-cache", "--noise-pool"]
            run_peer("Pillow with its caches", ours, folder, [*cached, "--count", str(PEER_LINES)])
            # Invented words seldom repeat. Going over a few lines again and again is the cache's best case.
            labels = folder / "labels.txt"
            labels.write_bytes(b"\n".join(labels.read_bytes().split(b"\n")[:WARM_LABELS]))
            run_peer("Pillow with every word cached", ours, folder, [*cached, "--count", str(4 * PEER_LINES)])
    print(f"ratio {min(ratios):.2f}")


if __name__ == "__main__":
    main()
