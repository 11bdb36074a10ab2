"""Write the table at the end of all-measures.md from the registry and the run of contests.py."""

import json
import re
from pathlib import Path

import softeval as se

DOCS = Path(__file__).resolve().parent.parent
PAGE = DOCS / "reference" / "all-measures.md"
CONTESTS = DOCS / "appendix" / "contests.md"
MARK = "<!-- From here on, figures/measure_table.py writes the page. -->\n"
ARROWS = {True: " ↑", False: " ↓", None: ""}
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


def table() -> str:
    lines = ["| measure | range | loses | cost |", "|---" * 4 + "|"]
    for info in map(se.measure_info, se.list_measures()):
        if info.function.__module__.startswith("softeval."):
            name = f"`{info.name}`{ARROWS[info.greater_is_better]}"
            span = "[{:g}, {:g}]".format(*info.bounds).replace("inf", "∞")
            lines.append(f"| {name} | {span} | {losses(info)} | {info.cost} |")
    return "\n".join(lines) + "\n"


def page() -> str:
    return PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n" + table()


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
