"""Write the table at the end of all-measures.md from the registry."""

from pathlib import Path

import softeval as se

PAGE = Path(__file__).resolve().parent.parent / "all-measures.md"
MARK = "<!-- From here on, figures/measure_table.py writes the page. -->\n"
BETTER = {True: "higher", False: "lower", None: "neither"}


def table() -> str:
    lines = ["| measure | range | better | properties | view | cost |", "|---" * 6 + "|"]
    for info in map(se.measure_info, se.list_measures()):
        if info.function.__module__.startswith("softeval."):
            span = "{:g} to {:g}".format(*info.bounds).replace("inf", "∞")
            claims = ", ".join(sorted(info.properties)).replace("_", " ")
            cells = f"`{info.name}`", span, BETTER[info.greater_is_better], claims, info.view
            lines.append(f"| {' | '.join(cells)} | {info.cost} |")
    return "\n".join(lines) + "\n"


def page() -> str:
    return PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n" + table()


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
