"""The ids of the objects, checked once and matched in bulk."""

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np

from softeval.arrays import Ints


def name_key(name: Hashable) -> str:
    """The text by which names are matched, so that "1", 1 and 1.0 are one name."""
    if isinstance(name, bytes):  # as h5py gives words
        return name.decode(errors="backslashreplace")
    return str(int(name)) if isinstance(name, float) and name.is_integer() else str(name)


class Ids(Sequence[Hashable]):
    """Names that are known to be present and distinct, so that nobody checks them again."""

    def __init__(self, names: Any) -> None:
        is_integers = isinstance(names, np.ndarray) and names.dtype.kind == "i"
        # Integers are kept as such if all fit, in a fifth of the memory of objects.
        self.array: Any = names if is_integers else np.fromiter(names, object, len(names))
        if is_integers or all(type(name) is int for name in self.array):
            with suppress(OverflowError):
                self.array = self.array.astype(np.int64)

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, row: Any) -> Any:
        return self.array[row].tolist() if isinstance(row, slice) else self.array.item(row)

    def __iter__(self) -> Iterator[Hashable]:
        yield from self.array.tolist()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ids) and np.array_equal(self.array, other.array)

    @classmethod
    def if_plainly_valid(cls, names: Any) -> Self | None:
        """The ids, if they are all whole numbers or all words, and distinct."""
        if hasattr(names, "dtype"):
            if np.ndim(names) != 1 or np.ma.is_masked(names):
                return None
            names = np.asarray(names)
            names = names.tolist() if names.dtype.kind in "Uu" else names
        keys = (ids := cls(names)).array
        if keys.dtype.kind == "O":
            if set(map(type, keys)) not in ({int}, {str}):
                return None
            # Sorting the hashes is several times faster than a large set.
            keys = np.fromiter(map(hash, keys), np.int64, len(keys))
        return ids if _rises(keys) or _rises(np.sort(keys)) or len(set(ids)) == len(ids) else None

    def texts(self) -> Any:
        """The keys by which they are matched, as an array of objects."""
        if all(type(name) is str for name in self.array):
            return self.array
        return np.fromiter(map(name_key, self), dtype=object, count=len(self))

    def at(self, rows: Ints) -> Self:
        return type(self)(self.array[rows])

    def of_selection(self, rows: Ints) -> "Ids":
        """The ids at rows that may repeat. Further copies of "a" are "a#2", "a#3" and so on."""
        names = self.array[rows]
        if not (_rises(rows) or _rises(np.sort(rows))):
            names = names.astype(object)
            taken = set(self.texts())
            last_number: dict[int, int] = {}
            for place, row in enumerate(rows.tolist()):
                number = last_number.get(row, 0) + 1
                if number > 1:
                    while (name := f"{name_key(self[row])}#{number}") in taken:
                        number += 1
                    names[place] = name
                last_number[row] = number
        return (UnorderedIds if self.lack_an_order else Ids)(names)

    def places_in(self, other: Self) -> Ints:
        """The row of each id among the other's, or -1."""
        import pandas as pd

        wanted, keys = self.array, other.array
        if "O" in (wanted.dtype.kind, keys.dtype.kind):
            wanted, keys = self.texts(), other.texts()
        # An explicit dtype keeps pandas from converting the words.
        index, targets = pd.Index(keys, dtype=keys.dtype), pd.Index(wanted, dtype=keys.dtype)
        return np.asarray(index.get_indexer(targets), dtype=np.int64)

    def first_row_number(self) -> int | None:
        """0 or 1 if these are the numbers 0 to n - 1 or 1 to n, in any order."""
        numbers = self._as_row_numbers()
        start = None if numbers is None else int(numbers.min())
        return start if start in (0, 1) and numbers.max() == start + len(self) - 1 else None

    def are_shuffled_row_numbers(self) -> bool:
        return self.first_row_number() is not None and not _rises(self._as_row_numbers())

    @property
    def lack_an_order(self) -> bool:
        """Whether their order is only ours, so that no position can be matched with them."""
        return False

    def _as_row_numbers(self) -> Any:
        """The ids as integers, if they are integers or digits."""
        if self.array.dtype.kind == "i":
            return self.array
        are_digits = all(re.fullmatch("[0-9]{1,18}", name_key(name)) for name in self.array)
        return self.texts().astype(np.int64) if are_digits else None


class UnorderedIds(Ids):
    """Ids that we sorted, since their source, such as a list of communities, has no order."""

    @property
    def lack_an_order(self) -> bool:
        return self.first_row_number() is None  # row numbers are positions


def _rises(numbers: Any) -> bool:
    return bool((numbers[1:] > numbers[:-1]).all())
