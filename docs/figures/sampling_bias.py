"""Draw sampling_bias.png: plain sampling on iris against what is proved."""

import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import softeval as se

HERE = Path(__file__).resolve().parent
SIZES = [10, 30, 100, 300, 1000, 3000]
SEEDS = range(5)


def main() -> None:
    stored = json.loads((HERE.parent.parent / "tests/data/cases.json").read_text())["partitions"]
    fcm, sharper = (stored[name]["memberships"] for name in ("iris_fcm", "iris_fcm_m15"))
    figure, axes = plt.subplots(figsize=(7, 4.2), layout="constrained")
    for name, other, colour in [("itself", fcm, "C3"), ("m = 1.5", sharper, "C0")]:
        sampled = np.array(
            [
                [se.transport(fcm, other, method="sampling", n_samples=s, rng=r).d0 for s in SIZES]
                for r in SEEDS
            ]
        )
        axes.plot(
            SIZES, sampled.mean(axis=0), "o-", color=colour, label=f"sampling, against {name}"
        )
        axes.vlines(SIZES, sampled.min(axis=0), sampled.max(axis=0), color=colour)
        low, high = se.transport(fcm, other).d0_bounds
        if low == high:
            axes.axhline(low, color=colour, linestyle="--", label=f"exact, against {name}")
        else:
            axes.axhspan(low, high, color=colour, alpha=0.25, label=f"proved, against {name}")
    axes.set(
        xscale="log",
        xlabel="draws from each side (mean and range of 5 seeds)",
        ylabel="d0 = d1, Rand base",
        title="Fuzzy c-means (m = 2) on iris",
    )
    axes.legend(loc="lower left", bbox_to_anchor=(0.01, 0.08), ncols=2)
    figure.savefig(HERE / "sampling_bias.png", dpi=110)


if __name__ == "__main__":
    main()
