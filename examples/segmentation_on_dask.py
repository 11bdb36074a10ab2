"""Score more pixels than a machine holds: a Dask worker sums each chunk, and the sums are merged.

    python examples/segmentation_on_dask.py --pixels 100_000_000

It needs ``pip install "softeval[dask]"``, and Linux or macOS for the peak memory. The pixels and
the model are made up.
"""

import argparse
import resource
import sys

import numpy as np
from distributed import Client, as_completed
from scipy.special import softmax

import softeval as se

VOID, N_CLASSES = 255, 4
MEASURES = ["accuracy", "nmi", "pair_correlation", "calibration_error", "accuracy:region=hardened"]


def chunk_of_pixels(number, n_pixels):
    """Labels and the model's probabilities. Real ones would be read from storage here."""
    rng = np.random.default_rng(number)
    labels = rng.integers(N_CLASSES, size=n_pixels)
    scores = 2 * np.eye(N_CLASSES)[labels] + rng.normal(size=(n_pixels, N_CLASSES))
    labels[rng.random(n_pixels) < 0.05] = VOID
    return labels, softmax(2 * scores, axis=1)


def scored_chunk(number, n_pixels):
    """Runs on a worker. Only the sums travel back."""
    part = se.Accumulator(MEASURES, ignore_label=VOID)
    part.update(*chunk_of_pixels(number, n_pixels))
    return part


def peak_megabytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--pixels", type=int, default=2_000_000)
    parser.add_argument("--chunk", type=int, default=250_000, help="pixels in one chunk")
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    sizes = [min(args.chunk, args.pixels - start) for start in range(0, args.pixels, args.chunk)]
    total = se.Accumulator(MEASURES, ignore_label=VOID)
    with Client(n_workers=args.workers, threads_per_worker=1, dashboard_address=None) as client:
        for chunk in as_completed(client.map(scored_chunk, range(len(sizes)), sizes)):
            total.merge(chunk.result())
        peaks = client.run(peak_megabytes)
    for column, value in total.compute().items():
        print(f"{column:26}{value:.4f}")
    for number, peak in enumerate(peaks.values()):
        print(f"worker {number}: at most {peak:.0f} MB")


if __name__ == "__main__":
    main()
