"""Masks that were saved as pictures, and come back as grey levels, fractions or colours."""

from typing import Any

import numpy as np

from softeval.errors import InputError
from softeval.inputs.plain import SAMPLE, has_fractions, in_unit_range

#: Red, green and blue, and perhaps opacity.
N_CHANNELS = (3, 4)
_WHITE, _WHITE_OF_16_BITS = 2**8 - 1, 2**16 - 1
# Two steps of float32.
_ROUNDING = 2.0**-22


def is_grey(pixels: Any) -> bool:
    """Whether red, green and blue are equal in every row, and any opacity is full."""
    red, opacity = pixels[:, 0], pixels[:, 3:]
    is_opaque = (opacity == 1).all() or (opacity == _WHITE).all()
    return bool(is_opaque and (red == pixels[:, 1]).all() and (red == pixels[:, 2]).all())


def axis_of_channels(array: Any, axes: list[int]) -> int | None:
    """The axis that may hold colours: the last, or as in PyTorch the one before the rows."""
    if array.shape[axes[-1]] in N_CHANNELS:
        return axes[-1]
    if array.shape[axes[-3]] not in N_CHANNELS:
        return None
    # A volume of three or four slices is common too, so the values must look like a picture's.
    red, green, blue = np.moveaxis(array, axes[-3], 0)[:3]
    if np.array_equal(red, green) and np.array_equal(red, blue):
        return axes[-3]
    if has_fractions(array):
        return None if _levels(array.ravel(), _WHITE) is None else axes[-3]
    return axes[-3] if _WHITE // 2 < array.max() <= _WHITE else None


def as_labels(pixels: Any) -> Any:
    """A label such as "#ff8000" for each row of channels, or None if these are no colours."""
    import pandas as pd

    levels = _levels(pixels, _WHITE) if in_unit_range(pixels) else pixels
    if levels is None or has_fractions(levels) or not in_unit_range(levels / _WHITE):
        return None
    if np.isnan(levels).any():
        return None
    levels = levels[:, :3] if (levels[:, 3:] == _WHITE).all() else levels
    n_channels = levels.shape[1]
    numbers = levels.astype(np.int64) @ 256 ** np.arange(n_channels, dtype=np.int64)[::-1]
    distinct, codes = np.unique(numbers, return_inverse=True)
    names = pd.Index([f"#{colour:0{2 * n_channels}x}" for colour in distinct.tolist()])
    return pd.Categorical.from_codes(codes, names)


def stored_labels(fractions: Any, kind: str | None) -> Any:
    """The whole numbers that `plt.imread` divided by white, or None if these are probabilities."""
    for white in (_WHITE, _WHITE_OF_16_BITS):
        if (levels := _levels(fractions, white)) is not None:
            break
    else:
        return None
    between, fifth = levels[(levels > 0) & (levels < white)], white // 5
    if kind == "hard":
        return levels
    if not between.size:
        return None
    # Faint values alone are small labels. White may stand beside them, for the void pixels.
    if between.max() < fifth:
        return levels
    if fractions.dtype != np.float32 and not (between % fifth).any():
        return None  # 0.2, 0.4 and so on, in a type that pictures do not come in
    raise InputError(
        f"the values are multiples of 1/{white}, as from a picture; use "
        'kind="hard" if each grey level is a label, or kind="fuzzy" if they are probabilities of '
        "the foreground"
    )


def _levels(fractions: Any, white: int) -> Any:
    """The whole numbers from 0 to ``white`` that give these fractions of it, or None."""
    if not in_unit_range(fractions):
        return None
    for part in (fractions[:SAMPLE], fractions):
        scaled = part.astype(np.float64) * white
        levels = np.rint(scaled)
        if (abs(scaled - levels) > _ROUNDING * levels).any():
            return None
    return levels
