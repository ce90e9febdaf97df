from collections.abc import Callable, Sequence
from os import PathLike
from typing import final

from typing_extensions import Self

__all__ = ["Index", "Table", "Units", "__version__", "main", "run", "run_tasks"]
__version__: str

@final
class Index:
    def __new__(cls, path: PathLike[str], memory: str | None) -> Self: ...
    def count(self, queries: Sequence[str], keep_punctuation: bool) -> tuple[list[int], list[str]]:
        """The counts, and why some queries may not mean what their author thinks."""

@final
class Table:
    @property
    def columns(self) -> list[str]: ...
    def __len__(self) -> int: ...
    def page(self, start: int, most: int) -> list[tuple[str | int | float | None, ...]]:
        """The row `start`, and some that follow it."""

    def save(
        self,
        path: str | PathLike[str],
        format: str | None,
        force: bool,
        units_of: Index | None,
        language: str | None,
    ) -> None: ...

@final
class Units:
    """The options are `keep_case`, `keep_punctuation` and `top`."""

    def __new__(cls, lines: Sequence[str], options: tuple[bool, bool, int | None]) -> Self: ...
    @staticmethod
    def read(path: str, encoding: str | None, options: tuple[bool, bool, int | None]) -> Units: ...
    def __len__(self) -> int: ...
    def lines(self) -> list[str]: ...
    def join(self, tokens: Sequence[str], joiner: str) -> list[str]: ...
    def find(self, tokens: Sequence[str]) -> list[tuple[int, int, str, int]]: ...

def main(arguments: Sequence[str]) -> int:
    """The whole command line, with its output and its exit status."""

def run(
    arguments: Sequence[str],
    index: Index | None,
    folder: str | PathLike[str],
    progress: Callable[[str, int, int | None, str], object],
    stream: Callable[[], bytes] | None,
    cluster: tuple[int, Callable[[str, str, list[int]], list[str]]] | None,
) -> tuple[Table, list[str]]:
    """A command's rows, which wait in `folder`, and its notes. `stream` feeds the input `-`."""

def run_tasks(plan: str, tasks: Sequence[int]) -> list[tuple[str, float, bool]]:
    """On an executor: each task's outcome, its seconds, and whether a retry may mend its failure."""
