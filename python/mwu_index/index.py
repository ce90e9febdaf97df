"""An index, with a method for each command."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from . import _call, _inputs, _native, lists
from . import options as o
from .table import Table

if TYPE_CHECKING:
    from pyspark.sql import SparkSession
    from typing_extensions import Unpack

    from .spark import Cluster

# Queries are answered this many at a time, so that Ctrl-C is heard and few are held.
_BATCH = 4096
_SPARK_MEMORY = "1G"


def _cluster(spark: SparkSession | Cluster | None) -> Cluster | None:
    if spark is None:
        return None
    from .spark import Cluster

    return spark if isinstance(spark, Cluster) else Cluster(spark)


def _resources(options: Mapping[str, Any], cluster: Cluster | None) -> dict[str, Any]:
    given = {name: options[name] for name in o.Resources.__annotations__ if options.get(name) is not None}
    # The driver's machine says nothing about the executors'.
    return {"memory": _SPARK_MEMORY, **given} if cluster else given


class Index:
    """An index as it was when it was opened. Make one with `build`, or get one with `open`.

    The `memory`, `threads`, `temp_dir` and `progress` given there are the defaults of every method.
    """

    def __init__(
        self, path: o.Path, *, spark: SparkSession | Cluster | None = None, **resources: Unpack[o.Resources]
    ) -> None:
        self.path = Path(path).absolute()
        self.notes: list[str] = []
        """What `build` took the input for, and what it skipped."""
        self._cluster = _cluster(spark)
        self._resources = _resources(o.checked(resources, o.Resources), self._cluster)
        self._index = _native.Index(self.path, self._resources)

    @classmethod
    def open(
        cls, path: o.Path, *, spark: SparkSession | Cluster | None = None, **resources: Unpack[o.Resources]
    ) -> Index:
        """With `spark`, `extract`, `ngrams`, `sweep` and `report` run on its executors."""
        return cls(path, spark=spark, **resources)

    @classmethod
    def build(
        cls,
        inputs: o.Corpus,
        path: o.Path,
        *,
        spark: SparkSession | Cluster | None = None,
        column: Any = None,
        id_column: Any = None,
        **options: Unpack[o.Build],
    ) -> Index:
        """Indexes a corpus in the folder `path`. If anything fails, what was there is still there.

        `inputs` is streamed. It is a path or several; sentences, each a list of words, of (word, tag) or of
        (word, tag, lemma); spaCy documents; `Texts`; a series or a dictionary of texts; or a pandas, Polars
        or Spark frame or rows as dictionaries, whose `column` holds the text.
        """
        given, path = o.checked(options, o.Build), Path(path).absolute()
        frame_session = getattr(inputs, "sparkSession", None)
        cluster = _cluster(frame_session if spark is None else spark)
        resources = _resources(given, cluster)
        with ExitStack() as stack:
            if cluster and frame_session:
                folder = Path(given.get("temp_dir") or path.parent).absolute()
                files = cluster.column_files(inputs, column, id_column, given.get("format"), folder)
                inputs, given["format"] = stack.enter_context(files)
                column = id_column = None
            given |= {**resources, "cluster": cluster}
            notes = _call.run(
                _native.build, _inputs.corpus(inputs, column, id_column), path, options=given
            ).notes
        index = cls(path, spark=cluster, **resources)
        index.notes = notes
        return index

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Index.open({str(self.path)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        # A Spark session, and a function that hears of progress, stay with this process.
        kept = {name: value for name, value in self._resources.items() if not callable(value)}
        return partial(Index, **kept), (self.path,)

    def _run(self, native: Callable[..., _native.Table], options: Mapping[str, Any], *operands: Any) -> Table:
        return _call.run(
            native, *operands, options={**options, **self._resources, **_resources(options, None)}
        )

    def extract(self, **options: Unpack[o.Extract]) -> Table:
        """The multiword units, best first."""
        return self._run(self._index.extract, o.checked(options, o.Extract) | {"cluster": self._cluster})

    def ngrams(self, **options: Unpack[o.Ngrams]) -> Table:
        """Every sequence that passes the thresholds, by frequency, or with a reference, keywords."""
        return self._run(self._index.ngrams, o.checked(options, o.Ngrams) | {"cluster": self._cluster})

    @overload
    def count(self, query: str, *, by: None = None, **options: Unpack[o.Count]) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def count(self, query: Iterable[str], *, by: None = None, **options: Unpack[o.Count]) -> list[int]: ...
    @overload
    def count(self, query: str | Iterable[str], *, by: str, **options: Unpack[o.Count]) -> Table: ...
    def count(
        self, query: str | Iterable[str], *, by: str | None = None, **options: Unpack[o.Count]
    ) -> int | list[int] | Table:
        """How often a query such as `"{give} _{0,3} up"` matches, or how often each of many does.

        With `variants=True`, `"give up"` also counts `gave it up`, as `extract` does. With a field in `by`,
        it gives a table with a row for each query and value.
        """
        given = o.checked(options, o.Count) if options else None
        queries, counts = iter([query] if isinstance(query, str) else query), []
        if by is not None:
            return self._run(self._index.count_by, given or {}, list(queries), by)
        while batch := list(islice(queries, _BATCH)):
            found, caveats = self._index.count(batch, given)
            counts += found
            for caveat in caveats:
                _call.log.log(logging.INFO if all(found) else logging.WARNING, "%s", caveat)
        return counts[0] if isinstance(query, str) else counts

    def concordance(self, query: str, **options: Unpack[o.Concordance]) -> Table:
        """A row for each occurrence, in its context."""
        return self._run(self._index.concordance, o.checked(options, o.Concordance), query)

    def collocates(self, query: str, **options: Unpack[o.Collocates]) -> Table:
        """The words around a query, or the fillers of its gaps."""
        return self._run(self._index.collocates, o.checked(options, o.Collocates), query)

    def explain(self, query: str, **options: Unpack[o.Explain]) -> Table:
        """Why `helas` does or does not choose a sequence, or with `method="ranked"`, how it is scored."""
        return self._run(self._index.explain, o.checked(options, o.Explain), query)

    def sweep(self, **options: Unpack[o.Sweep]) -> Table:
        """How the list of `helas` changes with α."""
        return self._run(self._index.sweep, o.checked(options, o.Sweep) | {"cluster": self._cluster})

    def report(self, output: o.Path, **options: Unpack[o.Report]) -> Path:
        """Writes the review page, and returns its path."""
        self._run(self._index.report, o.checked(options, o.Report) | {"cluster": self._cluster}, output)
        return Path(output)

    def evaluate(self, units: o.UnitList, gold: o.UnitList, **options: Unpack[o.Evaluate]) -> Table:
        """As `mwu_index.evaluate`, with recall measured on the gold units that occur in this corpus."""
        given: Any = {**self._resources, "index": self, **options}
        return lists.evaluate(units, gold, **given)

    def annotate(
        self,
        inputs: o.Corpus,
        output: o.Path,
        *,
        units: o.UnitList | None = None,
        **options: Unpack[o.Annotate],
    ) -> Path:
        """As `mwu_index.annotate`, matching as this corpus does. `units` default to those of `extract`."""
        info = self.info()
        given: Any = {**self._reading(), "keep_case": info["keep_case"], "lemmas": info["lemmas"], **options}
        return lists.annotate(inputs, output, units=self.extract() if units is None else units, **given)

    def tag(self, inputs: o.Corpus, output: o.Path, **options: Unpack[o.Tag]) -> Path:
        """As `mwu_index.tag`, in the language of this corpus."""
        given: Any = {**self._reading(), **options}
        return lists.tag(inputs, output, **given)

    def _reading(self) -> dict[str, Any]:
        language = self.info().get("language")
        return {**self._resources, "language": None if language == "und" else language}

    def info(self) -> dict[str, Any]:
        """Sizes, totals, and how the text was read."""
        return {name: value for name, value in self._run(self._index.info, {})}

    def tags(self) -> Table:
        """Each tag with its frequency."""
        return self._run(self._index.tags, {})

    def documents(self) -> Table:
        """Each document with its number of tokens."""
        return self._run(self._index.documents, {})

    def fields(self) -> Table:
        """A row for each field of each document."""
        return self._run(self._index.fields, {})

    def verify(self, **resources: Unpack[o.Resources]) -> None:
        """Reads every byte, and raises `DamagedIndexError` with the name of a file that has changed."""
        self._run(self._index.verify, o.checked(resources, o.Resources))
