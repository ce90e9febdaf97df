"""Time this program beside another build of it, in interleaved runs, and compare their lists.

    python tools/against.py OTHER_BINARY CORPUS --memory 256M --runs 3 -- --format tokens

Each program builds its own index, reading the corpus as the flags after `--` say. Lists of `helas` or
`affinity` that differ fail.
"""

import argparse
import filecmp
import statistics
import tempfile
from pathlib import Path

from measure import Measurement, measure

TARGET = Path(__file__).resolve().parent.parent / "target"
JOBS = ["build", "helas", "ranked", "affinity", "text"]


def run(job: str, binary: Path, stem: Path, args: argparse.Namespace) -> Measurement:
    index, output = stem.with_suffix(".mwu"), stem.with_suffix(".tsv")
    command: list[str | Path] = ["extract", index, "--method", job, "-o", output]
    if job == "build":
        command = ["build", args.corpus, "-o", index, "--force", *args.reading]
    elif job == "text":
        command = ["extract", args.corpus, "-o", output, *args.reading]
    return measure([binary, *command, "--quiet", *(["--memory", args.memory] if args.memory else [])])


def print_row(job: str, pairs: list[list[Measurement]]) -> None:
    cells = [f"`{job}`"]
    for runs in zip(*pairs, strict=True):
        seconds = statistics.median(run.processor_seconds for run in runs)
        written = max(run.blocks_written for run in runs) * 512 / 1e6
        cells.append(f"{seconds:.2f} s, {max(run.peak_mib for run in runs):.0f} MiB, {written:,.0f} MB")
    gain = statistics.median(other.processor_seconds / own.processor_seconds for own, other in pairs)
    print("|", " | ".join(cells), f"| {gain:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("other", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("reading", nargs="*")
    parser.add_argument("--binary", type=Path, default=TARGET / "release/mwu-index")
    parser.add_argument("--memory")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--skip", nargs="+", default=[], choices=JOBS[1:])
    args = parser.parse_intermixed_args()
    print("| Job | Processor time, peak, written | The other's | Times as fast |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory(dir=TARGET) as work:
        programs = [(args.binary, Path(work, "own")), (args.other, Path(work, "other"))]
        for job in (job for job in JOBS if job not in args.skip):
            print_row(job, [[run(job, *program, args) for program in programs] for _ in range(args.runs)])
            own, other = (stem.with_suffix(".tsv") for _, stem in programs)
            if job in ("helas", "affinity") and not filecmp.cmp(own, other, shallow=False):
                raise SystemExit(f"the lists of {job} differ")


if __name__ == "__main__":
    main()
