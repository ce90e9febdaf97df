"""The commands that take a list of units and need no index."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _command, _inputs
from . import options as o
from .table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack


def evaluate(units: o.UnitList, gold: o.UnitList, **options: Unpack[o.Evaluate]) -> Table:
    """Precision, recall and average precision of a ranked list."""
    with _command.list_file(units) as path:
        return _command.run("evaluate", [path], {**o.checked(options, o.Evaluate), "gold": gold})


def annotate(
    inputs: o.Path | Iterable[Any] | _inputs.Texts,
    output: o.Path,
    *,
    units: o.UnitList,
    **options: Unpack[o.Annotate],
) -> Path:
    """Writes a corpus to `output` with its units marked. For lists of tokens, use an `Annotator`."""
    flags = {**o.checked(options, o.Annotate), "units": units, "output": output}
    _command.run("annotate", _inputs.corpus(inputs), flags)
    return Path(output)
