"""The ids of the objects, checked once and matched in bulk."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from softeval.arrays import Ints


def name_key(name: Hashable) -> str:
    """The text by which names are matched, so that "1", 1 and 1.0 are one name."""
    return str(int(name)) if isinstance(name, float) and name.is_integer() else str(name)


class Ids(Sequence[Hashable]):
    """Names that are known to be present and distinct, so that nobody checks them again.

    Numbers stay an array, in a fifth of the memory, until somebody wants them as a tuple.
    """

    def __init__(self, names: Iterable[Hashable]) -> None:
        if isinstance(names, np.ndarray) and names.dtype.kind == "i":
            vars(self).update(numbers=names.astype(np.int64), _length=len(names))
        else:
            self.names = tuple(names)
            self._length = len(self.names)

    @cached_property
    def names(self) -> tuple[Hashable, ...]:
        return tuple(vars(self)["numbers"].tolist())

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, row: Any) -> Any:
        return self.names[row] if "names" in vars(self) else vars(self)["numbers"][row].tolist()

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.names)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Ids):
            return NotImplemented
        if "names" in vars(self) and "names" in vars(other):
            return self.names == other.names
        mine, theirs = self.numbers, other.numbers
        return mine is not None and theirs is not None and np.array_equal(mine, theirs)

    @classmethod
    def if_plainly_valid(cls, names: Any) -> Self | None:
        """The ids, if they are all whole numbers or all words, and distinct."""
        if getattr(names, "ndim", 1) != 1:
            return None
        if hasattr(names, "dtype"):
            array = np.asarray(names)
            if array.dtype.kind == "i" and not np.ma.is_masked(names):
                return cls(array) if _rises(array) or _rises(np.sort(array)) else None
            names = array.tolist() if array.dtype.kind in "OUu" else [None]
        if set(map(type, names)) not in ({int}, {str}):
            return None
        # Sorting the hashes is several times faster than a large set.
        hashes = np.sort(np.fromiter(map(hash, names), np.int64, len(names)))
        return cls(names) if _rises(hashes) or len(set(names)) == len(names) else None

    @cached_property
    def numbers(self) -> Ints | None:
        """The ids as an array, if all are integers that fit one."""
        try:
            are_whole = isinstance(self[0], int) and set(map(type, self)) == {int}
            return np.array(self.names, dtype=np.int64) if are_whole else None
        except OverflowError:
            return None

    def texts(self) -> Any:
        """The keys by which they are matched, as an array of objects."""
        types = set(map(type, self))
        keys = self if types == {str} else map(str if types == {int} else name_key, self)
        return np.fromiter(keys, dtype=object, count=len(self))

    def at(self, rows: Ints) -> Self:
        names = self.numbers if self.numbers is not None else np.fromiter(self, object, len(self))
        return type(self)(names[rows])

    def places_in(self, other: Self) -> Ints:
        """The row of each id among the other's, or -1."""
        import pandas as pd

        wanted, keys = self.numbers, other.numbers
        if wanted is None or keys is None:
            wanted, keys = self.texts(), other.texts()
        # An explicit dtype keeps pandas from converting the words.
        index, targets = pd.Index(keys, dtype=keys.dtype), pd.Index(wanted, dtype=keys.dtype)
        return index.get_indexer(targets).astype(np.int64)

    def first_row_number(self) -> int | None:
        """0 or 1 if these are the numbers 0 to n - 1 or 1 to n, in any order."""
        numbers = self._as_row_numbers()
        start = None if numbers is None else int(numbers.min())
        return start if start in (0, 1) and numbers.max() == start + len(self) - 1 else None

    def are_shuffled_row_numbers(self) -> bool:
        return self.first_row_number() is not None and not _rises(self._as_row_numbers())

    def _as_row_numbers(self) -> Any:
        """The ids as integers, if they are integers or digits."""
        if self.numbers is not None or not name_key(self[0]).isdigit():
            return self.numbers
        texts = self.texts()
        are_digits = all(text.isascii() and text.isdigit() and len(text) < 19 for text in texts)
        return texts.astype(np.int64) if are_digits else None


def _rises(numbers: Any) -> bool:
    return bool((numbers[1:] > numbers[:-1]).all())
