"""Prepares keyword arguments for the native module, and logs what a call has to say."""

from __future__ import annotations

import json
import logging
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from . import _inputs, _native, _progress
from .table import Row, Table

log = logging.getLogger("mwu_index")

# Options that name a list, which may also be given as a table or as strings.
_LISTS = ("lexicon", "stopwords")
_OF_A_UNIT = ("unit", "kind", "category", "forms")
_OF_FILES = ("columns", "encoding", "format", "text_field")


@contextmanager
def list_file(units: Any) -> Iterator[str]:
    """The path of a list of units, written to a temporary file unless it is one."""
    if _inputs.is_path(units):
        yield os.fspath(units)
        return
    with tempfile.TemporaryDirectory(prefix="mwu-") as folder:
        path = Path(folder, "list.tsv")
        if isinstance(units, Table):
            units.save(path)
        elif hasattr(units, "columns") and hasattr(units, "to_csv"):
            units.to_csv(path := path.with_suffix(".csv"), index=False)
        elif hasattr(units, "write_csv"):
            units.write_csv(path := path.with_suffix(".csv"))
        elif isinstance(units, Mapping):
            # Numbers, as gensim exports them, are scores.
            said = {
                unit: {True: "yes", False: "no"}[value] if isinstance(value, bool) else value
                for unit, value in units.items()
            }
            rows = (f"{unit}\t{value if isinstance(value, str) else 'yes'}\n" for unit, value in said.items())
            path.write_text("unit\tdecision\n" + "".join(rows), encoding="utf-8")
        elif (units := list(units)) and all(isinstance(unit, Row) for unit in units):
            cells = ({name: row[name] for name in _OF_A_UNIT if hasattr(row, name)} for row in units)
            path.write_text("".join(f"{json.dumps(row)}\n" for row in cells), encoding="utf-8")
        else:
            texts = (getattr(unit, "unit", unit) for unit in units)
            lines = (text if isinstance(text, str) else " ".join(text) for text in texts)
            path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        yield str(path)


def run(
    native: Callable[..., _native.Table],
    *operands: Any,
    options: Mapping[str, Any],
    lists: tuple[str, ...] = _LISTS,
) -> Table:
    """Calls a function of the native module, whose last argument is the options."""
    given = dict(options)
    is_in_memory = any(isinstance(operand, _inputs.Stream) for operand in operands)
    if is_in_memory and (misplaced := [name for name in _OF_FILES if given.get(name)]):
        raise TypeError(f"{', '.join(misplaced)} can only be given with files")
    with ExitStack() as stack:
        given["progress"] = stack.enter_context(_progress.showing(given.get("progress")))
        for name in lists:
            if given.get(name) is not None and given[name] is not False:
                given[name] = stack.enter_context(list_file(given[name]))
        table = Table(native(*operands, given))
    for note in table.notes:
        log.info("%s", note)
    return table
