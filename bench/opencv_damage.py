"""Pillow + OpenCV with every one of Akhar's kinds of scan damage, as a peer for speed.

It takes the shortcuts that a tuned generator would: pooled noise, look-up tables, and one remap
for all of the geometry. It prints one JSON object, like pillow_baseline.py.
"""

from __future__ import annotations

import argparse
import json
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from pillow_baseline import Degrader, Grey, Renderer, generate

LEVELS = np.arange(256, dtype=np.float32)


class Damage(Degrader):
    """Applies all effects to every line, and counts the time that they take."""

    def __init__(self) -> None:
        super().__init__(seed=1, noise_pool=True)
        self.seconds = 0.0

    def __call__(self, ink: Grey) -> Grey:
        start = time.process_time()
        image = self._record(self._light(self._on_paper(self._clutter(self._move(self._wear(ink))))))
        self.seconds += time.process_time() - start
        return image

    def _field(self, like: Any, size: int, low: int, high: int) -> Any:
        height, width = like.shape
        grid = self._rng.integers(low, high + 1, (height // size + 2, width // size + 2), np.uint8)
        return cv2.resize(grid, (width, height), interpolation=cv2.INTER_LINEAR)

    def _wear(self, ink: Grey) -> Any:
        worn = cv2.threshold(ink, self._random.uniform(75, 140), 255, cv2.THRESH_BINARY)[1]
        worn = cv2.addWeighted(cv2.GaussianBlur(worn, (3, 3), 0), 2.25, worn, 0, -self._random.uniform(30, 260))
        blots = cv2.multiply(cv2.GaussianBlur(worn, (3, 3), 0), self._field(ink, 5, 0, 170), scale=2 / 255)
        worn = cv2.multiply(cv2.add(worn, blots), self._field(ink, 5, 100, 255), scale=1 / 255)
        worn = cv2.max(worn, cv2.convertScaleAbs(ink, alpha=0.43))
        if not 0.55 < cv2.sumElems(worn)[0] / max(cv2.sumElems(ink)[0], 1) < 1.6:
            worn = cv2.addWeighted(worn, 0.5, ink, 0.5, 0)
        return worn

    def _move(self, ink: Any) -> Any:
        """Do the elastic warp, perspective, wave and rotation in one remap, and then crop."""
        height, width = ink.shape
        x, y = np.arange(width, dtype=np.float32), np.arange(height + 12, dtype=np.float32)[:, None] - 6
        slope, size = self._random.uniform(-0.017, 0.017), (width, height + 12)
        maps = []
        for base in (x + slope * y, y + (1.2 * np.sin(x / self._random.uniform(25, 95)) - slope * (x - width / 2))):
            bumps = self._rng.uniform(-1.2, 1.2, (4, width // 20 + 2)).astype(np.float32)
            corners = cv2.resize(self._rng.uniform(-2.5, 2.5, (2, 2)).astype(np.float32), bumps.shape[::-1])
            maps.append(cv2.add(cv2.resize(bumps + corners, size), base.astype(np.float32, copy=False)))
        moved = cv2.remap(ink, maps[0], maps[1], cv2.INTER_LINEAR)
        _, top, _, rows = cv2.boundingRect(moved)
        wanted = height - self._random.randint(2, 20)
        moved = cv2.resize(moved[top : top + rows], (width * wanted // rows, wanted), interpolation=cv2.INTER_LINEAR)
        return cv2.copyMakeBorder(moved, 1, height - wanted - 1, 0, 0, cv2.BORDER_CONSTANT, value=0)

    def _clutter(self, ink: Any) -> Any:
        other = np.roll(ink, self._random.randrange(ink.shape[1]), 1)
        ink[:4], ink[-4:] = cv2.add(ink[:4], other[-16:-12]), cv2.add(ink[-4:], other[2:6])
        baseline = int(cv2.reduce(ink, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).argmax()) + 10
        cv2.line(ink, (0, baseline), (ink.shape[1], baseline), 220)
        return cv2.addWeighted(ink, 1, cv2.blur(cv2.flip(other, -1), (3, 3)), self._random.uniform(0.08, 0.25), 0)

    def _light(self, image: Any) -> Any:
        image = cv2.multiply(image, self._field(image, 7, 235, 255), scale=1 / 255)
        for x in self._rng.integers(0, image.shape[1], 2):
            image[:, x : x + 2] = cv2.convertScaleAbs(image[:, x : x + 2], alpha=0.9)
        curve = (255 * (LEVELS / 255) ** self._random.uniform(0.7, 1.4) - 128) * self._random.uniform(0.6, 1.3) + 128
        return cv2.LUT(image, curve.clip(0, 255).astype(np.uint8))

    def _record(self, image: Any) -> Grey:
        image = cv2.filter2D(image, -1, self._random.choice(self._kernels), borderType=cv2.BORDER_REPLICATE)
        scale = self._random.uniform(0.55, 0.9)
        image = cv2.resize(cv2.resize(image, None, fx=scale, fy=scale), image.shape[::-1])
        image = self._add_specks(self._add_gaussian_noise(image))
        file = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, self._random.randint(25, 85)])[1]
        decoded: Grey = cv2.imdecode(file, cv2.IMREAD_GRAYSCALE)
        return decoded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("fonts", type=Path, nargs="+")
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    lines = args.text.read_text(encoding="utf-8").splitlines()
    renderers, damage = [Renderer(path, 24, word_cache=False) for path in args.fonts], Damage()
    start = time.process_time()
    width = generate(lines, renderers, args.count, damage, args.out)
    rate = args.count / (time.process_time() - start)
    effects = args.count / damage.seconds
    print(json.dumps({"lines_per_cpu_second": rate, "mean_width": width / args.count, "effects": effects}))


if __name__ == "__main__":
    main()
