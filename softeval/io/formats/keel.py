"""KEEL's data sets, which are like ARFF but name their outputs and need no quotes."""

from typing import Any

import numpy as np

from softeval.errors import InputError, shown
from softeval.io.detection import register_format
from softeval.io.files import ParsedFile, RawFile
from softeval.io.formats import attributes
from softeval.io.formats.lines import Line

_MISSING = ("?", "<null>", "")


@register_format("keel", signature=lambda file: attributes.dialect_of(file) == "keel")
def read_keel(file: RawFile) -> ParsedFile:
    declared = attributes.declared_in(file, lambda line: _values(line.text))
    rows = [_row(line, len(declared.attributes)) for line in declared.rows]
    table = attributes.typed_table(declared, np.array(rows, dtype=object))
    return attributes.with_classes(file, declared, table, lambda: _outputs(declared))


def _values(text: str) -> list[str]:
    values = [value.strip() for value in text.split(",")]
    return list(map(attributes.unquoted, values)) if "'" in text or '"' in text else values


def _row(line: Line, width: int) -> list[str | None]:
    values = _values(line.text)
    if len(values) != width:
        raise line.error(f"has {len(values)} values for {width} attributes; correct it")
    return [None if value in _MISSING else value for value in values]


def _outputs(declared: attributes.Declared) -> dict[str, Any]:
    """The options that pick the outputs. Where none is listed, it is what is no input."""
    names, keywords = [attribute.name for attribute in declared.attributes], declared.keywords
    inputs, listed = (keywords.get(f"{k}s", keywords.get(k)) for k in ("input", "output"))
    others = sorted(set(names) - set(_values(inputs))) if inputs else names[-1:]
    outputs = _values(listed) if listed else others
    if unknown := [name for name in outputs if name not in names]:
        raise InputError(f"@outputs lists {shown(unknown[0])}, which is no attribute; correct it")
    if len(outputs) > 1:
        return {"columns": outputs}
    return {"name": outputs[0]} if outputs else {}
