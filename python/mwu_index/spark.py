"""Runs the engine's own tasks on Spark's executors, over a file system that all machines share.

The driver plans each stage and hears a small report from each task. Spark schedules and retries.
"""

from __future__ import annotations

import heapq
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pyspark import TaskContext
from pyspark.sql import SparkSession
from pyspark.sql.functions import col, lit
from pyspark.sql.types import ArrayType, StringType

from . import _inputs, _native
from .errors import Error, FileError, InputError, UsageError

Outcome = tuple[bytes, float, bool]
Runner = Callable[[str, Sequence[int]], list[Outcome]]

# Enough Spark tasks that a slow or a lost one costs little, and few enough that their overhead does.
_TASKS_FOR_EACH_SLOT = 4
_LEAST_TASKS = 48


def run_tasks(plan: str, tasks: Sequence[int]) -> list[Outcome]:
    """What an executor does in one Spark task."""
    return _native.run_tasks(plan, tasks)


@dataclass(frozen=True)
class StageRecord:
    step: str
    seconds: float
    task_seconds: list[float]
    """The work of each Spark task."""


def _balance(sizes: Sequence[int], count: int) -> list[list[int]]:
    """The engine's tasks in at most `count` groups of about equal size, the largest first."""
    groups: list[tuple[int, int, list[int]]] = [(0, number, []) for number in range(min(count, len(sizes)))]
    for task in sorted(range(len(sizes)), key=lambda task: -sizes[task]):
        size, number, tasks = groups[0]
        tasks.append(task)
        heapq.heapreplace(groups, (size + sizes[task] + 1, number, tasks))
    return [sorted(tasks) for _, _, tasks in sorted(groups, reverse=True)]


def _attempt(runner: Runner, plan: str, last_attempt: int, tasks: list[int]) -> list[Outcome]:
    """Bad input comes back as the engine's own error. A failed write is Spark's to retry."""
    outcomes, context = runner(plan, tasks), TaskContext.get()
    for _, _, is_worth_a_retry in outcomes:
        if is_worth_a_retry and context and context.attemptNumber() < last_attempt:
            raise FileError("a read or a write failed, so the task is tried again")
    return outcomes


def _write_partition(folder: Path, kind: str, number: int, rows: Iterable[Any]) -> list[Error]:
    """Each row is a name or nothing, and a value."""
    lines: Iterator[str]
    if kind == "jsonl":
        lines = (
            _record(f"{number}-{at}" if name is None else name, text) for at, (name, text) in enumerate(rows)
        )
    elif kind == "conllu":
        lines = _conllu(number, rows)
    else:
        lines = (f"{line}\n" for _, line in rows if line is not None)
    # A file appears whole under its name, however often its task runs. The engine skips unfinished ones.
    unfinished = folder / f".mwu-partial-{os.urandom(8).hex()}"
    try:
        with unfinished.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines(lines)
    except Error as error:
        return [type(error)(f"partition {number}: {error}")]
    unfinished.replace(folder / f"partition-{number:08}")
    return []


def _without_nul(text: str) -> str:
    """To the engine, a NUL marks a binary file."""
    return text.replace("\0", "\ufffd")


def _record(name: object, text: str | None) -> str:
    return json.dumps({"id": str(name), "text": _without_nul(text or "")}, ensure_ascii=False) + "\n"


def _cell(text: str) -> str:
    return " ".join(_without_nul(text).split())


def _conllu(partition: int, rows: Iterable[Any]) -> Iterator[str]:
    """CoNLL-U Plus, in which a word may hold spaces, slashes or anything else."""
    yield "# global.columns = ID FORM UPOS LEMMA\n"
    previous, is_tagged = None, None
    for number, (name, sentence) in enumerate(rows, 1):
        name = f"partition {partition}" if name is None else name
        if sentence and name != previous:
            yield f"# newdoc id = {_cell(str(previous := name))}\n"
        for token in sentence or []:
            word, tag, lemma = map(_cell, _inputs.Stream.parts(token, number))
            if word:
                is_tagged = bool(tag) if is_tagged is None else is_tagged
                if tag and not is_tagged:
                    raise InputError(f"sentence {number} has tags, but the first has none; tag all, or none")
                yield f"1\t{word}\t{tag or '_'}\t{lemma or '_'}\n"
        yield "\n"


def _column(name: str) -> Any:
    """Quoted, since Spark takes a dot for a step into a struct."""
    return col(f"`{name.replace('`', '``')}`")


class Cluster:
    """A Spark session as the engine uses it. Give one as `spark=` to see its `stages` afterwards.

    `runner` replaces `run_tasks` on the executors, to log or to inject faults.
    """

    def __init__(self, spark: SparkSession, runner: Runner = run_tasks) -> None:
        if type(spark).__module__.startswith("pyspark.sql.connect"):
            raise UsageError(
                "Spark Connect cannot run the engine's tasks; run the job with spark-submit and a classic "
                "session, or on one machine give Index.build(frame.toPandas(), path)"
            )
        self._context, self._runner = spark.sparkContext, runner
        self.stages: list[StageRecord] = []

    @property
    def slots(self) -> int:
        return int(self._context.defaultParallelism)

    def run_stage(self, step: str, plan: str, sizes: list[int]) -> list[bytes]:
        context, start = self._context, time.perf_counter()
        groups = _balance(sizes, max(_LEAST_TASKS, _TASKS_FOR_EACH_SLOT * self.slots))
        # A master of threads does not retry.
        is_local = str(context.master).partition("[")[0] == "local"
        attempts = 1 if is_local else int(context.getConf().get("spark.task.maxFailures", "4"))
        description = context.getLocalProperty("spark.job.description")
        context.setJobDescription(f"mwu-index: {step}")
        try:
            attempt = partial(_attempt, self._runner, plan, attempts - 1)
            results = context.parallelize(groups, len(groups)).map(attempt).collect()
        finally:
            context.setLocalProperty("spark.job.description", description)  # type: ignore[arg-type,unused-ignore]
        work = [sum(seconds for _, seconds, _ in outcomes) for outcomes in results]
        self.stages.append(StageRecord(step, time.perf_counter() - start, work))
        by_task = {
            task: outcome
            for tasks, outcomes in zip(groups, results, strict=True)
            for task, (outcome, _, _) in zip(tasks, outcomes, strict=True)
        }
        return [by_task[task] for task in range(len(sizes))]

    @contextmanager
    def column_files(
        self, frame: Any, column: str | None, id_column: str | None, format: str | None, parent: Path
    ) -> Iterator[tuple[Path, str]]:
        """Has the executors write a column as files below `parent`, and yields their folder and format."""
        column = column or (frame.columns[0] if len(frame.columns) == 1 else "text")
        for name in {column, id_column or column} - set(frame.columns):
            raise UsageError(f"the DataFrame has no column {name!r}; name one of {', '.join(frame.columns)}")
        data_type = frame.schema[column].dataType
        if isinstance(data_type, ArrayType) and format in (None, "auto"):
            kind = "conllu"
        elif isinstance(data_type, StringType) and format in (
            None,
            "auto",
            "text",
            "tokens",
            "tagged",
            "pku",
        ):
            kind = "jsonl" if format in (None, "auto", "text") else str(format)
        else:
            raise UsageError(
                f"column {column!r} is {data_type.simpleString()}; give arrays of tokens, or strings in the "
                "format text, tokens, tagged or pku"
            )
        rows = frame.select(_column(id_column) if id_column else lit(None), _column(column)).rdd
        with tempfile.TemporaryDirectory(prefix=".mwu-column-", dir=parent) as folder:
            for error in rows.mapPartitionsWithIndex(partial(_write_partition, Path(folder), kind)).collect():
                raise error
            yield Path(folder), kind
