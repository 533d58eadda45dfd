"""Users' text as text: in spreadsheets, Markdown and LaTeX."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from tabulate import tabulate

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
_LATEX |= {"±": r"$\pm$", "²": r"$^2$", "³": r"$^3$", "°": r"$^\circ$", "†": r"\dag{}", "–": "--", "\n": " "}
_LATEX |= {character: "\\" + character for character in "&%$#_{}"}


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    table.replace(r"^([=+\-@\t\r])", r"'\1", regex=True).to_csv(path, index=False, float_format="%.8g")


def markdown(text: str) -> str:
    # An underscore inside a word means nothing to Markdown, and model names are full of them.
    return re.sub(r"[\\`*\[\]<>|&#~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def latex(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def grid(header: Sequence[str], rows: Sequence[Sequence[str]], style: str = "simple") -> str:
    """A table of ready-made text, for the terminal or, with style "pipe", for Markdown."""
    return tabulate(rows, header, tablefmt=style, disable_numparse=True)
