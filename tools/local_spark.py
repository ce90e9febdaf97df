"""Spark with two executors on this machine, and faults to inject into its tasks."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TypeVar

from pyspark import TaskContext, cloudpickle
from pyspark.sql import SparkSession

T = TypeVar("T")


def session() -> SparkSession:
    """It listens only on loopback, and has no UI."""
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.master.rest.enabled": "false",
        "spark.log.level": "ERROR",
    }
    builder = SparkSession.builder.master("local-cluster[2,1,1024]")
    for name, value in settings.items():
        builder = builder.config(name, value)
    return builder.getOrCreate()


def faulty(
    runner: Callable[[str, Sequence[int]], T], marks: Path, kill_in: Collection[str]
) -> Callable[[str, Sequence[int]], T]:
    """In each stage the first task runs twice at once, and in every fourth it then fails once. In the steps
    `kill_in`, its executor is killed under it. Each fault leaves a file in `marks`."""
    # Executors cannot import this file.
    cloudpickle.register_pickle_by_value(sys.modules[__name__])  # type: ignore[no-untyped-call]

    def is_first(mark: str) -> bool:
        try:
            (marks / mark).touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def kill_executor() -> None:
        """The worker's parent is PySpark's daemon, and the parent of that is the executor."""
        executor = int(Path(f"/proc/{os.getppid()}/stat").read_text().rpartition(")")[2].split()[1])
        assert b"ExecutorBackend" in Path(f"/proc/{executor}/cmdline").read_bytes()
        os.kill(executor, signal.SIGKILL)
        os.kill(os.getpid(), signal.SIGKILL)

    def run(plan: str, tasks: Sequence[int]) -> T:
        if 0 not in tasks:
            return runner(plan, tasks)
        context = TaskContext.get()
        description = context.getLocalProperty("spark.job.description") if context else None
        name, step = Path(plan).stem, (description or "").removeprefix("mwu-index: ")
        if step in kill_in and is_first(f"kill-{step}"):
            threading.Timer(0.002, kill_executor).start()
            while True:
                runner(plan, tasks)
        twin = threading.Thread(target=runner, args=(plan, tasks))
        twin.start()
        outcomes = runner(plan, tasks)
        twin.join()
        if (
            is_first(f"twice-{name}")
            and len(list(marks.glob("twice-*"))) % 4 == 1
            and is_first(f"fail-{name}")
        ):
            raise RuntimeError("an injected fault")
        return outcomes

    return run
