"""The first score and the demo in a new process with an empty cache, beside importing a peer."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import timed

IRIS = Path(__file__).parent.parent / "examples" / "iris"
DEMO = ["species", "fuzzy", "possibilistic", "rough", "three_way", "credal"]
TURNS = 5
RUNS = {
    "`import sklearn.metrics`": ["-c", "import sklearn.metrics"],
    "iris species against a fuzzy clustering, from files": [
        "-c",
        "import softeval as se; "
        "se.compare(se.read('species.csv'), {'fuzzy': se.read('fuzzy.csv')})",
    ],
    "the demo": ["-m", "softeval", "compare", *(f"{name}.csv" for name in DEMO)],
}


def seconds_of(arguments: list[str]) -> float:
    with tempfile.TemporaryDirectory() as cache:
        command, environment = [sys.executable, *arguments], os.environ | {"NUMBA_CACHE_DIR": cache}
        options = {"cwd": IRIS, "env": environment, "check": True, "capture_output": True}
        return timed(lambda: subprocess.run(command, **options), 1)[0]


def main() -> None:
    turns = [[seconds_of(arguments) for arguments in RUNS.values()] for _ in range(TURNS)]
    best = [min(times) for times in zip(*turns, strict=True)]
    print("| new process | seconds | ratio |\n|---|---:|---:|")
    for name, seconds in zip(RUNS, best, strict=True):
        print(f"| {name} | {seconds:.2f} | {seconds / best[0]:.2f} |")
