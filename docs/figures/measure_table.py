"""Write the table at the end of all-measures.md from the registry and the run of contests.py."""

import json
import re
from pathlib import Path

import softeval as se

DOCS = Path(__file__).resolve().parent.parent
PAGE = DOCS / "reference" / "all-measures.md"
CONTESTS = DOCS / "appendix" / "contests.md"
MARK = "<!-- From here on, figures/measure_table.py writes the page. -->\n"
BETTER = {True: "higher", False: "lower", None: "neither"}
LOST = json.loads((DOCS / "figures" / "contests.json").read_text(encoding="utf-8"))
# The list of the contests gives each its number or letter.
_ROWS = re.findall(r'^\| (\w+) \| `"(.+?)"`', CONTESTS.read_text(encoding="utf-8"), re.MULTILINE)
MARKS = {name: mark for mark, name in _ROWS}


def losses(info: se.MeasureInfo) -> str:
    """The numbers of the contests that each part of the result loses."""
    if info.greater_is_better is None:
        return ""
    texts = []
    for part, lost in LOST[info.name].items():
        marks = " ".join(MARKS[name] for name in sorted(lost, key=list(MARKS).index))
        texts.append(f"{part}: {marks}" if part else marks)
    return "; ".join(texts)


def direction(info: se.MeasureInfo) -> str:
    parts = [part or "it" for part in LOST.get(info.name, ()) if info.is_descriptive(part)]
    return BETTER[info.greater_is_better] + "".join(f"; {part} only describes" for part in parts)


def table() -> str:
    lines = ["| measure | range | better | loses | properties | view | cost |", "|---" * 7 + "|"]
    for info in map(se.measure_info, se.list_measures()):
        if info.function.__module__.startswith("softeval."):
            span = "{:g} to {:g}".format(*info.bounds).replace("inf", "∞")
            claims = ", ".join(sorted(info.properties)).replace("_", " ")
            cells = f"`{info.name}`", span, direction(info), losses(info), claims, info.view
            lines.append(f"| {' | '.join(cells)} | {info.cost} |")
    return "\n".join(lines) + "\n"


def page() -> str:
    return PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n" + table()


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
