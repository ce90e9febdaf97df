"""Series, frames and rows, read without importing the libraries that made them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import chain
from numbers import Number
from typing import Any

from .errors import InputError, UsageError

# A longer string is a text, rather than something to select documents by.
_MAX_FIELD = 200


def library(value: object) -> str:
    """The package that defines the type of `value`, or else one of its bases."""
    packages = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next((name for name in packages if name in ("numpy", "pandas", "polars", "pyarrow", "spacy")), "")


def is_frame(value: object) -> bool:
    return library(value) in ("pandas", "polars", "pyarrow") and hasattr(type(value), "columns")


def is_series(value: object) -> bool:
    return library(value) in ("pandas", "polars", "pyarrow") and not is_frame(value)


def is_missing(value: object) -> bool:
    if isinstance(value, Number):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def values(series: Any) -> Iterator[Any]:
    return (cell.as_py() for cell in series) if library(series) == "pyarrow" else iter(series)


def like(series: Any, cells: list[Any]) -> Any:
    """A series of the same library, with the same name and index. An array gives the list itself."""
    if type(series).__name__ != "Series":
        return cells
    if library(series) == "polars":
        return type(series)(series.name, cells)
    return type(series)(cells, index=series.index, name=series.name)


def labels(table: Any) -> Iterator[Any] | None:
    """The index of a pandas series or frame, unless it only numbers the rows."""
    index = getattr(table, "index", None) if library(table) == "pandas" else None
    return None if index is None or index.dtype.kind in "iu" else iter(index)


def rows(frame: Any) -> Iterator[Mapping[Any, Any]]:
    if library(frame) == "pyarrow":
        batches = frame.to_batches(1024) if hasattr(frame, "to_batches") else [frame]
        return chain.from_iterable(batch.to_pylist() for batch in batches)
    if hasattr(type(frame), "collect"):
        raise InputError("the frame is lazy; give frame.collect()")
    names = list(frame.columns)
    cells = frame.iter_rows() if library(frame) == "polars" else frame.itertuples(index=False, name=None)
    return (dict(zip(names, row, strict=True)) for row in cells)


def text_column(sample: Sequence[Mapping[Any, Any]], column: Any, id_column: Any) -> Any:
    """The column that was named, or `text`, or the only one that holds strings or tokens."""
    names = list(dict.fromkeys(name for row in sample for name in row))
    listed = ", ".join(map(repr, names))
    for name in (column, id_column):
        if name is not None and name not in names:
            raise UsageError(f"there is no column {name!r}; name one of {listed}")
    if column is not None or "text" in names:
        return "text" if column is None else column
    others = (name for name in names if name != ("id" if id_column is None else id_column))
    found = [name for name in others if any(isinstance(row.get(name), Iterable) for row in sample)]
    if len(found) != 1:
        raise UsageError(f"say which column holds the text: give column= one of {listed}")
    return found[0]


def fields(row: Mapping[Any, Any], *used: Any) -> list[tuple[str, str]]:
    """The short values of a row, other than those of the `used` columns."""
    return [
        (str(name), value.isoformat() if isinstance(value, date) else str(value))
        for name, value in row.items()
        if name not in used
        and (
            len(value) <= _MAX_FIELD
            if isinstance(value, str)
            else isinstance(value, Number | date) and not is_missing(value)
        )
    ]
