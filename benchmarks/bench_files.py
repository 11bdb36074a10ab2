"""Reading a million rows against pandas, ten million objects, and how soon a bomb is refused."""

import gzip
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measuring import peak_megabytes, timed

import softeval as se

N = 1_000_000
TURNS = 7


def tables(rng: np.random.Generator) -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    """Each with the options that pandas needs for it. We get none."""
    memberships = pd.DataFrame(rng.dirichlet(np.ones(3), N), columns=["p0", "p1", "p2"])
    labels = rng.integers(10, size=N)
    yield "3 memberships", memberships, {}
    yield "10 memberships", pd.DataFrame(rng.dirichlet(np.ones(10), N)).add_prefix("p"), {}
    yield "3 memberships, to 4 decimals", memberships.round(4), {}
    yield "3 memberships, decimal commas", memberships, {"sep": ";", "decimal": ","}
    yield "3 memberships, shuffled ids", memberships.assign(id=rng.permutation(N)), {}
    yield "3 memberships, words as ids", memberships.assign(id=[f"o{i}" for i in range(N)]), {}
    yield "labels", pd.DataFrame({"label": labels}), {}
    yield "labels as words", pd.DataFrame({"label": np.char.add("type", labels.astype(str))}), {}
    yield "labels with ids", pd.DataFrame({"id": np.arange(N), "label": labels}), {}
    yield "30,000 objects in columns", memberships[:30_000].T.add_prefix("o"), {}


def by_turns(*jobs: Callable[[], Any]) -> list[float]:
    """The best time of each, taken by turns so that a busy machine slows both alike."""
    return list(np.min([[timed(job, 1)[0] for job in jobs] for _ in range(TURNS)], axis=0))


def read_csv(path: Path, storage: str, options: dict[str, Any]) -> pd.DataFrame:
    """Where PyArrow is installed, pandas keeps words in it and builds no Python strings."""
    with pd.option_context("mode.string_storage", storage):
        return pd.read_csv(path, **options)


def against_pandas(folder: Path, rng: np.random.Generator) -> None:
    print(f"A CSV file of {N:,} rows, against pandas {pd.__version__}:\n")
    print("| file | seconds | ratio | to pandas with Arrow |\n|---|---:|---:|---:|")
    path = folder / "table.csv"
    for name, table, options in tables(rng):
        table.to_csv(path, index=False, **options)
        peers = (partial(read_csv, path, storage, options) for storage in ("python", "pyarrow"))
        ours, plain, arrow = by_turns(partial(se.read, path), *peers)
        print(f"| {name} | {ours:.2f} | {ours / plain:.1f} | {ours / arrow:.1f} |", flush=True)


def ten_million(folder: Path, rng: np.random.Generator) -> None:
    print(f"\n{10 * N:,} objects:\n\n| file | size | `read` | peak memory |\n|---|---:|---:|---:|")
    block = pd.DataFrame(rng.dirichlet(np.ones(3), N // 10)).add_prefix("p")
    rows = block.to_csv(index=False, header=False)
    (folder / "fuzzy.csv").write_text("a,b,c\n" + rows * 100)
    (folder / "labels.csv.gz").write_bytes(gzip.compress(b"1\n2\n" * (5 * N)))
    np.save(folder / "fuzzy.npy", np.tile(block, (100, 1)))
    se.write(se.read(folder / "fuzzy.npy"), folder / "fuzzy.npz")
    se.write(rng.integers(10, size=10 * N), folder / "labels.json")
    for name in ("fuzzy.csv", "labels.csv.gz", "fuzzy.npy", "fuzzy.npz", "labels.json"):
        job, size = partial(se.read, folder / name), (folder / name).stat().st_size
        seconds, partition = timed(job, 1)
        assert partition.n_objects == 10 * N
        print(f"| {name} | {size / 1e6:.1f} MB | {seconds:.1f} s | {peak_megabytes(job):.0f} MB |")


def bomb(folder: Path) -> None:
    path = folder / "bomb.csv.gz"
    path.write_bytes(gzip.compress((b"0" * 99 + b"\n") * 10**6) * 100)

    def refuse() -> None:
        with suppress(se.TooLargeError):
            se.read(path)
            raise AssertionError("the bomb was read")

    start = time.perf_counter()
    peak = peak_megabytes(refuse)
    seconds = time.perf_counter() - start
    print(f"\nA gzip file that unpacks to 10 GB is refused in {seconds:.1f} s and {peak:.0f} MB.")


def main() -> None:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        against_pandas(Path(folder), rng)
        ten_million(Path(folder), rng)
        bomb(Path(folder))
