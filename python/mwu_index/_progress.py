"""One line of progress on standard error, for a terminal or a notebook."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Callback = Callable[[str, int, int | None, str], object]
"""Hears the step under way, how much of it is done, its total where that is known, and their unit."""

# A quick call shows nothing.
_DELAY = 1.0
_INTERVAL = 0.2


@contextmanager
def showing(progress: Callback | bool | None) -> Iterator[Callback]:
    if callable(progress):
        yield progress
        return
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    is_shown = is_watched if progress is None else progress
    due, width = time.monotonic() + _DELAY, 0

    def show(step: str, done: int, total: int | None, unit: str) -> None:
        nonlocal due, width
        if is_shown and time.monotonic() >= due:
            line = f"{step}: {100 * done // total}%" if total else f"{step}: {done:,} {unit}"
            due, width = time.monotonic() + _INTERVAL, max(width, len(line))
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
