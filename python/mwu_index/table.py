"""The rows that a command gives."""

from __future__ import annotations

import html
import os
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, overload

from . import _native

if TYPE_CHECKING:
    import pandas
    import pyarrow

# The rows that a notebook or a prompt shows.
_PREVIEW = 20


class Row(tuple[Any, ...]):
    """A tuple whose cells also answer to their columns: `row.unit` or `row["unit"]`."""

    __slots__ = ()
    _places: ClassVar[dict[str, int]] = {}

    def __getattr__(self, column: str) -> Any:
        if column not in self._places:
            raise AttributeError(f"no column {column!r} among {', '.join(self._places)}")
        return self[column]

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(self._places[key] if isinstance(key, str) else key)

    def keys(self) -> list[str]:
        """The columns, so that `dict(row)` works."""
        return list(self._places)

    def __repr__(self) -> str:
        return f"Row({', '.join(f'{column}={self[column]!r}' for column in self._places)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_row, (tuple(self._places), tuple(self))


_ROW_TYPES: dict[tuple[str, ...], type[Row]] = {}


def _row_type(columns: tuple[str, ...]) -> type[Row]:
    if columns not in _ROW_TYPES:
        places = {column: place for place, column in enumerate(columns)}
        _ROW_TYPES[columns] = type("Row", (Row,), {"__slots__": (), "_places": places})
    return _ROW_TYPES[columns]


def _restore_row(columns: tuple[str, ...], cells: tuple[Any, ...]) -> Row:
    return _row_type(columns)(cells)


def _shown(cell: object) -> str:
    text = "" if cell is None else f"{cell:.4g}" if isinstance(cell, float) else str(cell)
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


class Table(Sequence[Row]):
    """Rows that wait on disk and are read as they are needed. Tokens are joined by spaces, as in a TSV."""

    def __init__(self, rows: _native.Table) -> None:
        self._rows = rows
        self.columns = tuple(rows.columns)
        self.notes = rows.notes
        """The summary and the warnings that the command line would print."""

    def __len__(self) -> int:
        return len(self._rows)

    def _between(self, start: int, stop: int) -> Iterator[Row]:
        while start < stop:
            page = self._rows.page(start, stop - start)
            start += len(page)
            yield from map(_row_type(self.columns), page)

    def __iter__(self) -> Iterator[Row]:
        return self._between(0, len(self))

    @overload
    def __getitem__(self, key: int) -> Row: ...
    @overload
    def __getitem__(self, key: slice) -> list[Row]: ...
    def __getitem__(self, key: int | slice) -> Row | list[Row]:
        if isinstance(key, str):
            raise TypeError(f"a table is a sequence of rows; for a column, use .column({key!r})")
        wanted = range(len(self))[key]
        if isinstance(wanted, int):
            return next(self._between(wanted, wanted + 1))
        return (
            list(self._between(wanted.start, wanted.stop))
            if wanted.step == 1
            else [self[at] for at in wanted]
        )

    def column(self, name: str) -> list[Any]:
        if name not in self.columns:
            raise KeyError(f"no column {name!r} among {', '.join(self.columns)}")
        cells: list[Any] = self._rows.load([self.columns.index(name)], False)[0]
        return cells

    def _load(self, unpack: Callable[[str, bytearray, bytes | None], Any] | None = None) -> dict[str, Any]:
        """Every column. With `unpack`, numbers never become Python objects."""
        loaded = self._rows.load(range(len(self.columns)), unpack is not None)
        return {
            name: unpack(*cells) if unpack and isinstance(cells, tuple) else cells
            for name, cells in zip(self.columns, loaded, strict=True)
        }

    def to_dict(self) -> dict[str, list[Any]]:
        """Every column, in memory."""
        return self._load()

    def to_pandas(self) -> pandas.DataFrame:
        import numpy
        import pandas

        def unpack(kind: str, cells: bytearray, validity: bytes | None) -> Any:
            array = numpy.frombuffer(cells, kind)
            if validity is None:
                return array
            is_valid = numpy.unpackbits(
                numpy.frombuffer(validity, "uint8"), count=len(self), bitorder="little"
            )
            return numpy.where(is_valid, array, numpy.nan)

        return pandas.DataFrame(self._load(unpack))

    def to_arrow(self) -> pyarrow.Table:
        import pyarrow

        def unpack(kind: str, cells: bytearray, validity: bytes | None) -> Any:
            buffers = [validity and pyarrow.py_buffer(validity), pyarrow.py_buffer(cells)]
            return pyarrow.Array.from_buffers(pyarrow.type_for_alias(kind), len(self), buffers)

        return pyarrow.table(self._load(unpack))

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        output_format: str | None = None,
        term_language: str | None = None,
        force: bool = False,
    ) -> None:
        """Writes the bytes that `-o` would: TSV, or by the extension CSV, JSON Lines or TBX.

        It never replaces what the call read. Only with `force` does it replace a list that holds decisions.
        """
        self._rows.save(
            path, {"output_format": output_format, "term_language": term_language, "force": force}
        )

    def _summary(self) -> str:
        rows = f"{len(self):,} row{'' if len(self) == 1 else 's'}"
        return f"The first {_PREVIEW} of {rows}" if len(self) > _PREVIEW else rows

    def __repr__(self) -> str:
        lines = [self.columns, *([_shown(cell) for cell in row] for row in self[:_PREVIEW])]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        aligned = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
        return "\n".join([*aligned, self._summary()])

    def _repr_html_(self) -> str:
        def cell(tag: str, value: object) -> str:
            side = "right" if isinstance(value, int | float) else "left"
            return f'<{tag} style="text-align: {side}">{html.escape(_shown(value))}</{tag}>'

        head = "".join(cell("th", column) for column in self.columns)
        body = "".join(f"<tr>{''.join(cell('td', value) for value in row)}</tr>" for row in self[:_PREVIEW])
        # The classes keep MathJax from reading `$` in a corpus as a formula.
        table = '<table class="tex2jax_ignore mathjax_ignore">'
        return f"{table}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table><p>{self._summary()}</p>"
