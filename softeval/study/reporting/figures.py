"""What the report's figures share: their style, their panels and their files."""

import base64
import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from softeval.extras import require
from softeval.plot.canvas import label

HOLLOW_NOTE = "A hollow point has unsound runs."

# Names stay text, not formulas, and the same results give the same bytes.
_STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "softeval",
    "pdf.fonttype": 42,
    "font.size": 10,
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_PANELS_IN_A_ROW = 3
_MARKERS = "osD^vPX"
_NAMES_IN_A_COLUMN = 12


@dataclass(frozen=True, eq=False)
class Figure:
    """``files`` has the picture as "svg" and as "pdf"."""

    name: str
    caption: str
    files: dict[str, bytes]

    @classmethod
    def of(cls, name: str, caption: str, drawn: Any) -> Self:
        files = {}
        for suffix, metadata in _UNDATED.items():
            stream = io.BytesIO()
            drawn.savefig(stream, format=suffix, metadata=metadata, bbox_inches="tight")
            files[suffix] = stream.getvalue()
        return cls(name, caption, files)

    def embedded(self) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(self.files['svg']).decode()}"


@contextmanager
def drawing() -> Iterator[Any]:
    """An empty matplotlib figure. Save it within the block, where the style holds."""
    matplotlib, figures = (
        require(module, "study", "The report") for module in ("matplotlib", "matplotlib.figure")
    )
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser has fonts of its own
        yield figures.Figure()


def panels(figure: Any, titles: list[str], x_label: str) -> list[Any]:
    """Axes for each title, in rows."""
    most = _PANELS_IN_A_ROW + (len(titles) > _PANELS_IN_A_ROW**2)
    n_columns = 2 if len(titles) == 4 else min(len(titles), most)
    n_rows = math.ceil(len(titles) / n_columns)
    figure.set_size_inches(3 * n_columns, 2.7 * n_rows)
    figure.subplots_adjust(left=0, right=1, bottom=0.15 / n_rows, wspace=0.28, hspace=0.5)
    found = []
    for place, title in enumerate(titles, start=1):
        axes = figure.add_subplot(n_rows, n_columns, place, xlabel=label(x_label))
        axes.set_title(label(title), fontsize=10)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92")
        axes.set_axisbelow(True)
        found.append(axes)
    return found


def series_style(number: int, is_hollow: bool = False) -> dict[str, Any]:
    """Ten colours and seven shapes tell 70 series apart, and the first seven without colour."""
    return {
        "color": f"C{number % 10}",
        "marker": _MARKERS[number % len(_MARKERS)],
        "fillstyle": "none" if is_hollow else "full",
    }


def name_series(figure: Any, names: list[str], also: dict[str, Any] | None = None) -> None:
    """A legend to the right of the panels. ``also`` has the style of further lines by name."""
    lines = require("matplotlib.lines", "study", "The report")
    marks = [lines.Line2D([], [], linestyle="", **series_style(n)) for n in range(len(names))]
    marks += [lines.Line2D([], [], **style) for style in (also or {}).values()]
    names = [*names, *(also or {})]
    n_columns = math.ceil(len(names) / max(_NAMES_IN_A_COLUMN, int(4 * figure.get_figheight())))
    place = {"loc": "upper left", "bbox_to_anchor": (1.01, 0.92), "ncols": n_columns}
    # The names go in afterwards: matplotlib would drop one that begins with an underscore.
    box = figure.legend(marks, ["x"] * len(names), frameon=False, fontsize="small", **place)
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set_text(label(name))
