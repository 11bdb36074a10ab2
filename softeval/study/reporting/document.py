"""A LaTeX document with every table and figure, from which a paper can take what it needs."""

from softeval.study.reporting.figures import Figure
from softeval.study.reporting.tables import Table, latex_text

_PREAMBLE = r"""% Compile this in its own folder. The tables themselves need no package.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{graphicx}
% Shrinks what is wider than the text.
\newcommand{\fitted}[1]{\sbox0{#1}%
  \ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}
\begin{document}"""


def latex_document(title: str, parts: dict[tuple[str, str], list[Table | Figure]]) -> str:
    """``parts`` has the tables and figures by their heading and the stem of the tables' files."""
    lines = [_PREAMBLE, rf"\begin{{center}}\Large {latex_text(title)}\end{{center}}"]
    for (heading, stem), items in parts.items():
        lines.append(rf"\section*{{{latex_text(heading)}}}")
        for place, item in enumerate(items, start=1):
            if isinstance(item, Table):
                kind, content = "table", rf"\input{{tables/{stem}.{item.name}.tex}}"
            else:
                kind, content = "figure", rf"\includegraphics{{figures/{item.name}.pdf}}"
            lines.append(
                rf"\begin{{{kind}}}[!htbp]\centering\fitted{{{content}}}"
                rf"\caption{{{latex_text(item.caption)}}}\end{{{kind}}}"
            )
            if place % 15 == 0:  # LaTeX holds back only so many floats
                lines.append(r"\clearpage")
        lines.append(r"\clearpage")
    return "\n".join([*lines, r"\end{document}", ""])
