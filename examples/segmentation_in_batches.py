"""Score a segmentation model batch by batch, leaving out the void pixels.

The pictures and the model are made up: discs on a background, and a softmax of noisy scores.
"""

import numpy as np
from scipy.special import softmax

import softeval as se

VOID, N_CLASSES, SIDE = 255, 4, 64
MEASURES = ["accuracy", "nmi", "pair_correlation", "calibration_error", "accuracy:region=hardened"]


def batches(n_batches, batch_size, rng):
    """Masks (pictures x height x width) and probabilities (pictures x classes x height x width)."""
    rows, columns = np.mgrid[:SIDE, :SIDE]
    for _ in range(n_batches):
        y, x = rng.uniform(16, SIDE - 16, (2, batch_size, 1, 1))
        distance = np.hypot(rows - y, columns - x)
        masks = (distance < 14) * rng.integers(1, N_CLASSES, (batch_size, 1, 1))
        scores = 2 * np.eye(N_CLASSES)[masks] + rng.normal(size=(*masks.shape, N_CLASSES))
        masks[abs(distance - 14) < 1] = VOID  # nobody can tell what lies on an outline
        yield masks, np.moveaxis(softmax(2 * scores, axis=-1), -1, 1)


def main():
    total = se.Accumulator(MEASURES, ignore_label=VOID)
    for masks, probabilities in batches(10, batch_size=2, rng=np.random.default_rng(0)):
        total.update(
            se.as_partition(masks, layout="image", cluster_axis=False),
            se.as_partition(probabilities, layout="image", cluster_axis=1),
        )
    for column, value in total.compute().items():
        print(f"{column:26}{value:.4f}")


if __name__ == "__main__":
    main()
