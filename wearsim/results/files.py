"""JSON and CSV as wearsim writes them. Users' text stays text when a spreadsheet opens a table."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

# A leading apostrophe marks text. It is added to apostrophes too, so that reading can undo it.
_LIKE_A_FORMULA = r"^(?=[=+\-@\t\r'])"


def write_json(content: Any, path: Path) -> None:
    text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
    path.write_text(text + "\n", encoding="utf-8", newline="\n")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    _marked(table).to_csv(path, index=False, lineterminator="\n")


def as_csv(table: pd.DataFrame) -> str:
    return _marked(table).to_csv(index=False, lineterminator="\n")


def _marked(table: pd.DataFrame) -> pd.DataFrame:
    safe = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool"]):
        texts = table[column].dropna().unique()
        marked = pd.Series(texts, dtype=object).astype(str).str.replace(_LIKE_A_FORMULA, "'", regex=True)
        safe[column] = table[column].map(dict(zip(texts, marked, strict=True)))
    safe.columns = safe.columns.astype(str).str.replace(_LIKE_A_FORMULA, "'", regex=True)
    return safe


def read_csv(path: Path, texts: tuple[str, ...] = ()) -> pd.DataFrame:
    """`texts` names the columns that hold text, even where it looks like numbers."""
    table = pd.read_csv(path, dtype=dict.fromkeys(texts, str), keep_default_na=False, na_values=[""])
    table.columns = table.columns.str.removeprefix("'")
    for column in table.columns.intersection(list(texts)):
        table[column] = table[column].fillna("").str.removeprefix("'")
    return table
