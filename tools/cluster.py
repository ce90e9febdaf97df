"""Build and extract on Spark, check the list against one machine's, and show how evenly the work was shared.

    python tools/cluster.py english.tok --methods helas --faults
    python tools/cluster.py generated.txt --min-freq 5 --runs 5 --balanced

It needs the installed package with PySpark. A task's work is the time that it takes. Every run has the same
tasks, and each counts with its median, since a stall of the machine falls on whichever is running. The
serial part is the driver's time outside any stage, over that plus the work of all tasks.
"""

import argparse
import filecmp
import os
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from local_spark import faulty, session
from mwu_index import Index
from mwu_index.spark import Cluster, Outcome, Runner, StageRecord, run_tasks

TARGET = Path(__file__).resolve().parent.parent / "target"
MOST_IN_A_TASK = 0.1
MOST_SERIAL = 0.05


class Run(NamedTuple):
    stages: list[StageRecord]
    serial_share: float


@contextmanager
def recording(cluster: Cluster, runs: list[Run]) -> Iterator[None]:
    os.sync()
    cluster.stages, start = [], time.perf_counter()
    yield
    serial = time.perf_counter() - start - sum(stage.seconds for stage in cluster.stages)
    work = sum(sum(stage.task_seconds) for stage in cluster.stages)
    runs.append(Run(cluster.stages, serial / (serial + work)))


def cpu_timed(plan: str, tasks: Sequence[int]) -> list[Outcome]:
    """As `run_tasks`, without the time spent waiting for a core or the disk."""
    start = time.process_time()
    outcomes = run_tasks(plan, tasks)
    share = (time.process_time() - start) / len(tasks)
    return [(outcome, share, is_worth_a_retry) for outcome, _, is_worth_a_retry in outcomes]


def largest_share(seconds: Sequence[float]) -> float:
    return max(seconds) / sum(seconds)


def report(command: str, runs: list[Run]) -> list[str]:
    """Prints the rows of one command, and returns the names of those that are out of balance."""
    uneven = []
    for stages in zip(*(run.stages for run in runs), strict=True):
        tasks = [median(times) for times in zip(*(stage.task_seconds for stage in stages), strict=True)]
        share, worst = largest_share(tasks), max(largest_share(stage.task_seconds) for stage in stages)
        print(
            f"| {command} | {stages[0].step} | {len(tasks)} | {sum(tasks):.1f} | {share:.1%} | {worst:.1%} |"
        )
        if share > MOST_IN_A_TASK:
            uneven.append(f"{command}: {stages[0].step}")
    shares = [run.serial_share for run in runs]
    print(f"| {command} | Serial part | | | {median(shares):.1%} | {max(shares):.1%} |")
    return uneven if median(shares) < MOST_SERIAL else [*uneven, f"{command}: the serial part"]


def run_all(args: argparse.Namespace, cluster: Cluster, work: Path) -> dict[str, list[Run]]:
    """The first run's lists are compared with those of one machine."""
    runs: dict[str, list[Run]] = defaultdict(list)
    for number in range(args.runs):
        with recording(cluster, runs["build"]):
            index = Index.build(args.corpus, work / "cluster.mwu", spark=cluster, memory=args.memory)
        alone = Index.build(args.corpus, work / "alone.mwu") if number == 0 else None
        for method in args.methods:
            options: dict[str, Any] = {"method": method, "min_freq": args.min_freq}
            with recording(cluster, runs[method]):
                index.extract(**options).save(work / "cluster.tsv")
            if alone:
                alone.extract(**options).save(work / "alone.tsv")
                if not filecmp.cmp(work / "cluster.tsv", work / "alone.tsv", shallow=False):
                    raise SystemExit(f"{method}: the lists differ")
        shutil.rmtree(index.path)
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--methods", nargs="+", default=["ranked", "helas", "affinity"])
    parser.add_argument("--min-freq", type=int)
    parser.add_argument("--memory", default="1G", help="for each task")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--cpu", action="store_true", help="take a task's processor time as its work")
    parser.add_argument("--faults", action="store_true", help="fail tasks, repeat them and kill executors")
    parser.add_argument(
        "--balanced", action="store_true", help="fail if a task has over 10%%, or the driver 5%%"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=TARGET) as name, session() as spark:
        (marks := Path(name, "marks")).mkdir()
        runner: Runner = cpu_timed if args.cpu else run_tasks
        if args.faults:
            runner = faulty(runner, marks, {"Indexing", "Counting ngrams"})
        # The executors start before the clock does.
        spark.sparkContext.parallelize(range(8), 8).count()
        runs = run_all(args, Cluster(spark, runner), Path(name))
        faults = sorted(mark.name.partition("-")[0] for mark in marks.iterdir())
    print(
        "| Command | Stage | Tasks | Work (s) | Largest share | In the worst run |\n|---|---|--:|--:|--:|--:|"
    )
    uneven = [name for command in runs for name in report(command, runs[command])]
    print("The lists are those of one machine. Faults:", {fault: faults.count(fault) for fault in faults})
    if args.balanced and uneven:
        raise SystemExit(f"Out of balance: {'; '.join(uneven)}")


if __name__ == "__main__":
    main()
