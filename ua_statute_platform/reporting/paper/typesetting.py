"""Tables as LaTeX and Markdown. A name from the data stays text in both."""

import re
from collections.abc import Sequence

import pandas as pd

from ..report.wording import number
from .cells import Cell, PaperTable

_LATEX = {letter: f"\\{letter}" for letter in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    '"': "''",
    "−": "$-$",
    "–": "--",
    "≤": r"$\le$",
    "×": r"$\times$",
    "†": r"$\dagger$",
    "\N{NO-BREAK SPACE}": "~",
}
_PREVIEW = r"""\documentclass[twocolumn]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
%s
\begin{document}
%s
\end{document}
"""
_CYRILLIC = r"\usepackage[T2A]{fontenc}"
_OTHER_SCRIPTS = "% Names in other scripts need XeLaTeX or LuaLaTeX, and a font that has them.\n\\usepackage{fontspec}"
WIDE_FROM = 6
"""A table of so many columns spans both of a page's."""


def latex_table(table: PaperTable) -> str:
    """A float that needs `booktabs` and `graphicx`, and shrinks if it is wider than its place."""
    kind = "table*" if len(table.header) >= WIDE_FROM else "table"
    columns = "".join("r" if place in table.numeric else "l" for place in range(len(table.header)))
    header, *rows = (" & ".join(map(_latex_cell, row)) + r" \\" for row in [table.header, *table.rows])
    return "\n".join(
        [
            rf"\begin{{{kind}}}[tp]",
            r"\centering\small\renewcommand{\arraystretch}{1.25}",
            rf"\caption{{{latex_text(' '.join([table.caption + '.', *table.notes]))}}}",
            rf"\label{{tab:{table.name}}}",
            rf"\sbox0{{\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}}",
            r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi",
            rf"\end{{{kind}}}",
            "",
        ]
    )


def latex_figure(name: str, caption: str) -> str:
    return (
        "\\begin{figure}[tp]\n\\centering\n"
        f"\\includegraphics[width=\\linewidth,height=0.7\\textheight,keepaspectratio]{{figures/{name}.pdf}}\n"
        f"\\caption{{{latex_text(caption)}}}\n\\label{{fig:{name}}}\n\\end{{figure}}\n"
    )


def latex_preview(floats: dict[str, str]) -> str:
    """A document that sets the floats, which are given by their files."""
    foreign = re.sub(r"[\x00-\u017f’]", "", "".join(floats.values()))
    fonts = "" if not foreign else _OTHER_SCRIPTS if re.search("[^\u0400-\u04ff№«»]", foreign) else _CYRILLIC
    # LaTeX holds only so many floats at a time.
    lines = (rf"\input{{{file}}}" + r"\clearpage" * (place % 10 == 9) for place, file in enumerate(floats))
    return _PREVIEW % (fonts, "\n".join([r"\null", *lines]))


def latex_text(text: str) -> str:
    escaped = "".join(_LATEX.get(letter, letter if letter.isprintable() else " ") for letter in text)
    return re.sub("`([^`]*)`", r"\\texttt{\1}", escaped)


def markdown_table(table: PaperTable) -> str:
    rule = ["---:" if place in table.numeric else "---" for place in range(len(table.header))]
    header, *rows = ([_markdown_cell(cell) for cell in row] for row in [table.header, *table.rows])
    lines = (f"| {' | '.join(row)} |" for row in [header, rule, *rows])
    return "\n".join([f"**{_markdown_cell(table.caption)}**", "", *lines, "", _markdown_notes(table.notes), ""])


def _latex_cell(cell: str | Cell) -> str:
    """An interval stands as the distances to its ends, above and below."""
    if isinstance(cell, str) or cell.value is None or pd.isna(cell.value):
        return latex_text(str(cell))

    def spelt(value: float, spec: str) -> str:
        return number(value, spec).replace("−", "-").replace("%", r"\%").replace(",", "{,}")

    text = spelt(cell.value, cell.spec)
    text = rf"\mathbf{{{text}}}" if cell.bold else text
    if cell.has_interval and cell.low is not None and cell.high is not None:
        spec = f"+{cell.spec.lstrip('+')}"
        above, below = (spelt(end - cell.value, spec).replace(r"\%", "") for end in (cell.high, cell.low))
        text += f"^{{{above}}}_{{{below}}}"
    return f"${text}$" + latex_text(cell.marks)


def _markdown_cell(cell: str | Cell) -> str:
    line = "".join(letter if letter.isprintable() else " " for letter in str(cell))
    parts = line.split("`") if line.count("`") % 2 == 0 else [line.replace("`", "'")]
    text = "`".join(
        part.replace("|", "\\|") if place % 2 else re.sub(r"([\\|*_<>&!]|\](?=\())", r"\\\1", part)
        for place, part in enumerate(parts)
    )
    return f"**{text}**" if isinstance(cell, Cell) and cell.bold else text


def _markdown_notes(notes: Sequence[str]) -> str:
    return " ".join(map(_markdown_cell, notes))
