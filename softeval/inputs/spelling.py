"""Joining the spellings of one label, as ``ignore_case=True`` asks."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from softeval.inputs.drafts import Draft
from softeval.inputs.label_columns import with_columns_renamed
from softeval.inputs.labels import spelling_key
from softeval.partitions.checks.labels import one_column

_SPELLED = str | bytes | int


def with_one_spelling(draft: Draft, preferred: Any) -> Draft:
    """The draft in which labels such as Oak and oak are one."""
    data = draft.data
    if draft.has_labelled_columns:
        names = draft.arguments["clusters"]
        spelling = _usual_spellings(names, preferred)
        if "focal" in draft.arguments:
            focal = [{spelling.get(m, m) for m in members} for members in draft.arguments["focal"]]
            clusters = dict.fromkeys(spelling.get(name, name) for name in names)
            return draft.given(focal=focal, clusters=list(clusters))
        return with_columns_renamed(draft, [spelling.get(name, name) for name in names])
    if data.dtype.kind not in "OUS" or data.size != len(data):
        return draft
    labels = np.asarray(data, dtype=object).ravel()
    marker = draft.arguments.get("outlier_label")  # a reader made it up, so it is no twin
    is_label = np.array([isinstance(label, _SPELLED) and label != marker for label in labels])
    spelling = _usual_spellings(labels[is_label], preferred)
    spelled = labels.copy()
    spelled[is_label] = one_column([spelling[label] for label in labels[is_label]])
    return draft._replace(data=spelled.reshape(data.shape))


def _usual_spellings(labels: Iterable[Hashable], preferred: Hashable) -> dict[Any, Any]:
    """For each word or whole number, the ``preferred`` or else the commonest of its spellings."""
    counts = Counter(label for label in labels if isinstance(label, _SPELLED))
    usual = {spelling_key(label): label for label, _ in counts.most_common()[::-1]}
    usual |= {spelling_key(preferred): preferred} if isinstance(preferred, str | bytes) else {}
    return {label: usual[spelling_key(label)] for label in counts}
