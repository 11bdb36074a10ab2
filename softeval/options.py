"""Options written as text, ``key=value,key=value``, for measures and for files."""

import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any

from softeval.errors import InputError, shown

Function = Callable[..., Any] | inspect.Signature

_WORDS = {"true": True, "false": False, "none": None}
_OPTION = re.compile(r"""\s*(\w+)\s*=\s*("[^"]*"|'[^']*'|[^,]*?)\s*(?:,|$)""")


def parse_options(text: str) -> dict[str, Any]:
    """Parse options without evaluating anything. Quotes keep a value as text."""
    options: dict[str, Any] = {}
    position = 0
    while position < len(text):
        match = _OPTION.match(text, position)
        if match is None or not match[2]:
            raise InputError(f"cannot read the option {shown(text[position:])}; write key=value")
        if match[1] in options:
            raise InputError(f"the option {match[1]} is given twice in {shown(text)}")
        options[match[1]] = _parse_value(match[2])
        position = match.end()
    return options


def _parse_value(text: str) -> object:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return text[1:-1]
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    return _WORDS.get(text.lower(), text)


def _parameters(function: Function) -> list[inspect.Parameter]:
    signature = function if isinstance(function, inspect.Signature) else inspect.signature(function)
    return list(signature.parameters.values())


def option_names(function: Function, skip: int) -> list[str]:
    """The named parameters of a function after its first ``skip``."""
    return [
        p.name
        for place, p in enumerate(_parameters(function))
        if p.kind is p.KEYWORD_ONLY or (p.kind is p.POSITIONAL_OR_KEYWORD and place >= skip)
    ]


def takes_option(function: Function, name: str, skip: int) -> bool:
    """Whether the function takes this keyword, by name or among any."""
    takes_any = any(p.kind is p.VAR_KEYWORD for p in _parameters(function))
    return takes_any or name in option_names(function, skip)


def check_options(owner: str, given: Iterable[str], function: Function, skip: int) -> None:
    """Refuse an option that the function does not take, and list those that it does."""
    for name in given:
        if not takes_option(function, name, skip):
            known = option_names(function, skip)
            offer = f"its options are: {', '.join(known)}" if known else "it takes none"
            raise InputError(f"{owner} has no option {shown(name)}; {offer}")
