"""A table as LaTeX or Markdown, in which users' text stays text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from wearsim.reports.page import PageTable, templates
from wearsim.terminal import text_table

_LATEX = str.maketrans(
    {special: f"\\{special}" for special in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}",
        "<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", '"': r"\texttt{\char34}",
        "[": "{[}", "*": "{*}",  # at the start of a row, they would belong to the line break before it
        "±": r"$\pm$", "−": "$-$", "×": r"$\times$", "≥": r"$\geq$", "≤": r"$\leq$",
        "µ": r"\textmu{}", "μ": r"\textmu{}", "…": r"\dots{}", "Δ": r"$\Delta$",
    }
)  # fmt: skip


def latex(text: str) -> str:
    return re.sub(r"([-',])(?=\1)", r"\1{}", text.translate(_LATEX))  # a pair would join into one sign


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~$&^@]", r"\\\g<0>", text)


def _one_line(text: str) -> str:
    visible = (letter if letter.isprintable() else " " for letter in text.replace("\u200b", ""))
    return " ".join("".join(visible).split())


@dataclass(frozen=True, repr=False)
class ResultTable:
    """One of a result's tables, rounded as in its report."""

    _content: PageTable

    def to_latex(self) -> str:
        """A `tabular`, which needs the package booktabs."""
        headers, *rows = (" & ".join(map(latex, row)) + r" \\" for row in self._texts())
        columns = "".join("r" if is_numeric else "l" for is_numeric in self._content.numeric)
        lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", headers, r"\midrule", *rows, r"\bottomrule"]
        return "\n".join([*lines, r"\end{tabular}", ""])

    def to_markdown(self) -> str:
        headers, *rows = (list(map(_markdown, row)) for row in self._texts())
        rule = ["--:" if is_numeric else ":--" for is_numeric in self._content.numeric]
        return "".join(f"| {' | '.join(row)} |\n" for row in (headers, rule, *rows))

    def __repr__(self) -> str:
        return text_table(self._texts())

    def _repr_html_(self) -> str:
        return templates().get_template("notebook.html").render(content=self._content)

    def _texts(self) -> list[Sequence[str]]:
        rows = ([cell if isinstance(cell, str) else cell.text for cell in row] for row in self._content.rows)
        return [list(map(_one_line, row)) for row in (self._content.headers, *rows)]
