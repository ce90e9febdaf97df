"""Build and extract on Spark, check the list against one machine's, and show how evenly the work was shared.

    python tools/cluster.py english.tok --methods helas --faults
    python tools/cluster.py generated.txt --min-freq 5 --balanced

It needs the installed package with PySpark. The serial part is the driver's time outside any stage,
over that plus the work of all tasks. With --balanced, it fails if that is 5% or more, or if a Spark task
has more than 10% of the work of its stage.
"""

import argparse
import filecmp
import tempfile
import time
from pathlib import Path
from typing import Any

from local_spark import faulty, session
from mwu_index import Index
from mwu_index.spark import Cluster, run_tasks

TARGET = Path(__file__).resolve().parent.parent / "target"


def report(name: str, cluster: Cluster, seconds: float) -> list[str]:
    """Prints the rows of one command, and returns those of its stages that are out of balance."""
    stages, cluster.stages, uneven = cluster.stages, [], []
    for stage in stages:
        work = sum(stage.task_seconds)
        share = max(stage.task_seconds) / work
        print(f"| {name} | {stage.step} | {len(stage.task_seconds)} | {work:.1f} | {share:.1%} |")
        if share > 0.1:
            uneven.append(f"{name}: {stage.step}")
    serial = seconds - sum(stage.seconds for stage in stages)
    total = serial + sum(sum(stage.task_seconds) for stage in stages)
    print(
        f"| {name} | Driver | | {serial:.1f} | {serial / total:.1%} of all; wall {seconds:.0f} s |",
        flush=True,
    )
    return uneven if serial < 0.05 * total else [*uneven, f"{name}: the driver"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--methods", nargs="+", default=["ranked", "helas", "affinity"])
    parser.add_argument("--min-freq", type=int)
    parser.add_argument("--memory", default="1G", help="for each task")
    parser.add_argument("--faults", action="store_true", help="fail tasks, repeat them and kill executors")
    parser.add_argument("--no-check", action="store_true", help="skip the runs on one machine")
    parser.add_argument("--balanced", action="store_true", help="fail unless the work is shared evenly")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=TARGET) as name, session() as spark:
        work = Path(name)
        (marks := work / "marks").mkdir()
        runner = faulty(run_tasks, marks, {"Indexing", "Counting ngrams"}) if args.faults else run_tasks
        cluster = Cluster(spark, runner)
        # The executors start before the clock does.
        spark.sparkContext.parallelize(range(8), 8).count()
        print("| Command | Stage | Tasks | Work (s) | Largest task |\n|---|---|--:|--:|--:|")
        start = time.perf_counter()
        index = Index.build(args.corpus, work / "cluster.mwu", spark=cluster, memory=args.memory)
        uneven = report("build", cluster, time.perf_counter() - start)
        alone = None if args.no_check else Index.build(args.corpus, work / "alone.mwu")
        for method in args.methods:
            options: dict[str, Any] = {"method": method, "min_freq": args.min_freq}
            start = time.perf_counter()
            index.extract(**options).save(work / "cluster.tsv")
            uneven += report(method, cluster, time.perf_counter() - start)
            if alone:
                alone.extract(**options).save(work / "alone.tsv")
                if not filecmp.cmp(work / "cluster.tsv", work / "alone.tsv", shallow=False):
                    raise SystemExit(f"{method}: the lists differ")
        faults = sorted(mark.name.partition("-")[0] for mark in marks.iterdir())
        print(
            "Faults:", {fault: faults.count(fault) for fault in faults}, "Lists compared:", alone is not None
        )
    if args.balanced and uneven:
        raise SystemExit(f"Out of balance: {'; '.join(uneven)}")


if __name__ == "__main__":
    main()
