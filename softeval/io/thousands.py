"""Amounts such as 2,155, whose mark may separate thousands or decimals."""

import re

from softeval.errors import InputError, shown
from softeval.inputs.drafts import Source
from softeval.io.files import RawFile

_HEAD = 2**20
_MARKED_NUMBER = re.compile(r'(?<![^\s;|"])[+-]?\d++([.,])\d++(?![^\s;|"])')
_QUOTED_NUMBER = re.compile(r'(?<=")[+-]?\d++(,)\d++(?=")')
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def refuse_thousands(file: RawFile, source: Source, has_weights: bool) -> None:
    """Beside 6,48, the cell 2.155 is two thousand, and so is 2,155 beside 6.48.

    Weights are often whole and large, so there such a mark is doubted without another beside it:
    a comma always, and a point between semicolons.
    """
    if (separator := source.notes.get("separator")) is None:
        return
    head = file.utf8[:_HEAD].decode(errors="ignore")
    marked = list((_QUOTED_NUMBER if separator == "comma" else _MARKED_NUMBER).finditer(head))
    marks = {found[1] for found in marked}
    for mark in sorted(marks, reverse=True):
        own = [found for found in marked if found[1] == mark]
        is_doubted = len(marks) > 1 or (has_weights and (mark == "," or separator == "semicolon"))
        if is_doubted and all(_THOUSANDS.fullmatch(found[0]) for found in own):
            line = head.count("\n", 0, own[0].start()) + 1
            raise InputError(
                f"line {line} has {shown(own[0][0])}, which may be thousands; save the numbers "
                "without separators of thousands, and with one decimal mark and not three decimals"
            )
