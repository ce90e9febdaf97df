"""Makes models for the tagger."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from . import _call, _native
from . import options as o

if TYPE_CHECKING:
    from typing_extensions import Unpack


def train(
    treebanks: o.Path | Iterable[o.Path], output: o.Path, *, language: str, **options: Unpack[o.Train]
) -> Path:
    """Writes to `output` the model that CoNLL-U files, or folders of them, teach. Give it to `model=`."""
    paths = [treebanks] if isinstance(treebanks, str | os.PathLike) else list(treebanks)
    _call.run(_native.train, paths, output, options={**o.checked(options, o.Train), "language": language})
    return Path(output)
