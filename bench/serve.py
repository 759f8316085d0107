"""Load the studio's POST /ocr with many clients, and compare its throughput with that of akhar read."""

from __future__ import annotations

import argparse
import collections
import http.client
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

from read import IMAGES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("akhar")
    parser.add_argument("folder", type=Path, help="images of pages")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--model", default="cham")
    args = parser.parse_args()
    paths = sorted(path for path in args.folder.iterdir() if path.suffix.lower() in IMAGES)
    files, turns = [path.read_bytes() for path in paths], itertools.count()

    with tempfile.TemporaryDirectory() as workspace:
        serve = [args.akhar, "serve", "--listen", "127.0.0.1:0", "--workspace", workspace, "--model", args.model]
        server = subprocess.Popen(serve, stdout=subprocess.PIPE, text=True)
        assert server.stdout
        address = urlsplit(server.stdout.readline().split()[-1]).netloc
        start = time.monotonic()

        def client(_: int) -> list[tuple[int, int, str]]:
            """Return each answer's status, page and text. After a 429 it waits as long as it is told."""
            connection, answers = http.client.HTTPConnection(address), []
            while time.monotonic() - start < args.seconds:
                page = next(turns) % len(files)
                connection.request("POST", "/ocr", files[page])
                answer = connection.getresponse()
                answers.append((answer.status, page, json.load(answer).get("text", "")))
                left = args.seconds - (time.monotonic() - start)
                time.sleep(max(min(float(answer.getheader("Retry-After", "0")), left), 0))
            return answers

        try:
            with ThreadPoolExecutor(args.clients) as pool:
                answers = list(itertools.chain.from_iterable(pool.map(client, range(args.clients))))
            seconds = time.monotonic() - start
        finally:
            server.terminate()
            megabytes = os.wait4(server.pid, 0)[2].ru_maxrss / 1024

    # akhar read gets the very pages that the server read.
    served = [(page, text) for status, page, text in answers if status == 200]
    start = time.monotonic()
    read = [args.akhar, "read", "--json", "--model", args.model, *(paths[page] for page, _ in served)]
    rows = subprocess.run(read, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    read_seconds = time.monotonic() - start
    same = [json.loads(row)["text"] for row in rows] == [text for _, text in served]
    statuses = collections.Counter(status for status, _, _ in answers)
    print(f"answers by status: {dict(statuses)}; the same texts as akhar read: {same}; peak memory {megabytes:.0f} MB")
    print(f"pages per second: {len(served) / seconds:.1f} served, {len(served) / read_seconds:.1f} by akhar read")
    print(f"ratio {read_seconds / seconds:.2f}")
    sys.exit(0 if same and set(statuses) <= {200, 429} else 1)


if __name__ == "__main__":
    main()
