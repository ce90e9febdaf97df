"""Keyword arguments become the flags of a command, so that Python and the command line cannot differ."""

from __future__ import annotations

import logging
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _inputs, _native, _progress
from .table import Table

if TYPE_CHECKING:
    from .spark import Cluster

log = logging.getLogger("mwu_index")

# Flags that name a list, which may also be given as a table or as strings.
_LISTS = {"gold", "lexicon", "stopwords", "units"}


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
            path = path.with_suffix(".csv")
            units.to_csv(path, index=False)
        elif isinstance(units, Mapping):
            # Numbers, as gensim exports them, are scores.
            said = {
                unit: {True: "yes", False: "no"}[value] if isinstance(value, bool) else value
                for unit, value in units.items()
            }
            rows = (f"{unit}\t{value if isinstance(value, str) else 'yes'}\n" for unit, value in said.items())
            path.write_text("unit\tdecision\n" + "".join(rows), encoding="utf-8")
        else:
            texts = (getattr(unit, "unit", unit) for unit in units)
            lines = (text if isinstance(text, str) else " ".join(text) for text in texts)
            path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        yield str(path)


def _flags(command: str, options: Mapping[str, Any], files: ExitStack) -> Iterator[str]:
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is None or value is False:
            continue
        if name in _LISTS or (command, name) == ("evaluate", "exclude"):
            value = files.enter_context(list_file(value))
        if value is True:
            yield flag
        elif _inputs.is_path(value):
            path = os.fspath(value)
            # Executors work in other folders.
            yield f"{flag}={os.path.abspath(path) if name in ('reference', 'temp_dir') else path}"
        else:
            yield from (f"{flag}={item}" for item in (value if isinstance(value, Iterable) else [value]))


def run(
    command: str,
    operands: Sequence[str] | _inputs.Stream,
    options: Mapping[str, Any],
    *,
    index: _native.Index | None = None,
    folder: Path = Path(),
    cluster: Cluster | None = None,
) -> Table:
    """`folder` holds the rows, unless the options name a `temp_dir`."""
    options, stream = dict(options), None
    if isinstance(operands, _inputs.Stream):
        if given := {"format", "encoding", "columns", "text_field"} & {k for k, v in options.items() if v}:
            raise TypeError(f"{', '.join(sorted(given))} can only be given with files")
        options["format"], stream, operands = operands.format, operands.read, ["-"]
    with ExitStack() as stack:
        progress = stack.enter_context(_progress.showing(options.pop("progress", None)))
        arguments = [command, *_flags(command, options, stack), "--", *operands]
        executors = (cluster.slots, cluster.run_stage) if cluster else None
        rows, notes = _native.run(
            arguments, index, options.get("temp_dir") or folder, progress, stream, executors
        )
    for note in notes:
        log.info("%s", note)
    return Table(rows, notes, units_of=index if command == "extract" else None)
