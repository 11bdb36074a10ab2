"""Segmentations of a picture, whose pixels are the objects, row by row."""

from typing import Any

import numpy as np

from softeval.errors import InputError
from softeval.inputs.drafts import Choices, Draft
from softeval.inputs.tables.columns import has_fractions
from softeval.partitions.checks.matrices import as_array
from softeval.partitions.checks.row_sums import all_sum_to_one


def from_image(image: Any, choices: Choices) -> Draft:
    """A mask of labels, a map of one probability, or a plane for each cluster, first or last."""
    array = as_array(image.toarray() if hasattr(image, "toarray") else image, "the image")
    while array.ndim > 2 and 1 in (array.shape[0], array.shape[-1]):  # a batch or a channel of one
        array = array[0] if array.shape[0] == 1 else array[..., 0]
    notes = {"layout": "image", "shape": " x ".join(map(str, array.shape))}
    if array.ndim not in (2, 3) or array.size == 0:
        raise InputError(f"an image is H x W, H x W x K or K x H x W, not {notes['shape']}")
    is_mask = array.ndim == 2 and not has_fractions(array)
    if choices.kind == "hard" or (choices.kind is None and is_mask):
        return Draft(array.ravel(), "hard", {}, notes)
    if array.dtype.kind not in "biuf":
        raise InputError(f"the planes of an image must hold numbers, not {array.dtype}")
    if array.ndim == 2:
        weights = array.astype(np.float64).ravel()
        return Draft(np.column_stack([1 - weights, weights]), None, {}, notes)
    return Draft(_pixels_by_clusters(array, choices.transpose), None, {}, notes)


def _pixels_by_clusters(planes: Any, are_first: bool | None) -> Any:
    """The clusters lie along the axis that sums to 1, or else along one that is much shorter."""
    last, first = planes.reshape(-1, planes.shape[2]), planes.reshape(len(planes), -1).T
    if are_first is None:
        fitting = [pixels for pixels in (last, first) if all_sum_to_one(pixels)]
        fitting = fitting or [p for p in (last, first) if 2 * p.shape[1] <= np.median(planes.shape)]
        if len(fitting) == 1:
            return fitting[0]
        raise InputError(
            f"cannot tell which axis of the shape {planes.shape} holds the clusters; use "
            'transpose=True for the first, transpose=False for the last, or kind="hard" for a '
            "volume of labels"
        )
    return first if are_first else last
