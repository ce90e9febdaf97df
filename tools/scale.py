"""Build and extract generated corpora of growing size under one budget, and print a Markdown table.

    cargo build --release --bins --examples
    python3 tools/scale.py [--tokens 10M,100M,1B] [--memory 1G] [--plot docs/scale.svg]

The corpus is piped into `build -`, so the generator's own time is part of the build's. The index is dropped
from the page cache before each `extract --min-freq 5`. The script fails unless every planted count is exact.
A billion tokens need some 60 GB of disk.
"""

import argparse
import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from measure import Measurement, measure

GB = 1e9


class Result(NamedTuple):
    tokens: int
    index_bytes: int
    # For each command, its measurement and its peak bytes of scratch.
    runs: dict[str, tuple[Measurement, int]]


def size_of(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += os.stat(os.path.join(parent, name)).st_size
    return total


@contextmanager
def watching(folder: Path) -> Iterator[list[int]]:
    """Yields a list that fills with samples of the folder's size."""
    sizes, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.25):
            sizes.append(size_of(folder))

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield sizes
    finally:
        done.set()
        thread.join()


def drop_from_cache(folder: Path) -> None:
    for path in filter(Path.is_file, folder.rglob("*")):
        with open(path, "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def table(text: str) -> dict[str, str]:
    """The rows of a TSV with two columns."""
    return dict(line.split("\t") for line in text.splitlines()[1:])


def check_planted(binary: str, index: Path, planted: Path, units: Path | None) -> None:
    expected = table(planted.read_text())
    counted = subprocess.run([binary, "count", index, *expected], check=True, capture_output=True, text=True)
    if table(counted.stdout) != expected:
        raise SystemExit(f"counts differ from the planted ones:\n{counted.stdout}")
    if units:
        with open(units) as rows:
            listed = {row[0]: row[2] for line in rows if (row := line.split("\t"))[0] in expected}
        if not listed or any(expected[unit] != freq for unit, freq in listed.items()):
            raise SystemExit(f"listed frequencies differ from the planted ones: {listed}")


def run_size(tokens: str, args: argparse.Namespace, folder: Path) -> Result:
    index, scratch, pipe, planted = (folder / name for name in ("index", "scratch", "pipe", "planted.tsv"))
    scratch.mkdir()
    os.mkfifo(pipe)
    runs = {}

    def run(name: str, *command: str | Path) -> None:
        limits = ["--memory", args.memory, "--temp-dir", scratch, "--quiet"]
        with watching(scratch) as sizes:
            measurement = measure([str(part) for part in (args.binary, *command, *limits)])
        runs[name] = (measurement, max(sizes))

    generate = [args.generator, "--tokens", tokens, "--planted", planted]
    with subprocess.Popen(["sh", "-c", 'exec "$@" > "$0"', pipe, *generate]):
        run("build", "build", pipe, "--format", "tagged", *args.reading, "-o", index)
    counts = table(planted.read_text())
    for name, query in {
        "concordance _": "_",
        "concordance RARE": min(counts, key=lambda unit: int(counts[unit])),
    }.items():
        drop_from_cache(index)
        run(name, "concordance", index, query, "--top", "40")
    for method in args.methods.split(","):
        drop_from_cache(index)
        run(method, "extract", index, "--method", method, "--min-freq", "5", "-o", folder / "units.tsv")
        check_planted(args.binary, index, planted, folder / "units.tsv" if method != "affinity" else None)
    drop_from_cache(index)
    run("verify", "verify", index)
    info = subprocess.run([args.binary, "info", index], check=True, capture_output=True, text=True)
    totals = table(info.stdout)
    if args.keep:
        index.rename(Path(args.keep) / f"generated-{tokens}.mwu")
    return Result(int(totals["tokens"]), int(totals["bytes"]), runs)


def print_rows(result: Result) -> None:
    for name, (run, scratch) in result.runs.items():
        cells = [
            f"{result.tokens / 1e6:,.0f}M | {result.index_bytes / GB:.1f} | `{name}`",
            f"{run.seconds:.2f} | {run.processor_seconds:.2f} | {run.peak_mib:.0f}",
            f"{scratch / result.tokens:.1f}",
            f"{512 * run.blocks_read / GB:.1f} | {512 * run.blocks_written / GB:.1f}",
        ]
        print("|", " | ".join(cells), "|", flush=True)


def plot(results: list[Result], memory: str, path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    time, peak = figure.subplots(1, 2)
    tokens = [result.tokens for result in results]
    for name in (name for name in results[0].runs if " " not in name):
        time.loglog(tokens, [result.runs[name][0].seconds for result in results], "o-", label=name)
        peak.semilogx(tokens, [result.runs[name][0].peak_mib for result in results], "o-")
    budget = float(memory[:-1]) * {"M": 1, "G": 1024}[memory[-1]]
    peak.axhline(budget, color="grey", linestyle="--", label=f"--memory {memory}")
    time.set(xlabel="Tokens", ylabel="Seconds")
    peak.set(xlabel="Tokens", ylabel="Peak resident MiB", ylim=(0, 1.25 * budget))
    time.legend()
    peak.legend()
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("reading", nargs="*", help="after --, more flags for build, such as --no-tags")
    parser.add_argument("--tokens", default="10M,100M,1B")
    parser.add_argument("--memory", default="1G")
    parser.add_argument("--methods", default="ranked,helas")
    parser.add_argument("--plot", help="draw time and memory into this SVG file; needs matplotlib")
    parser.add_argument("--keep", help="move each index into this folder")
    parser.add_argument("--binary", default="target/release/mwu-index")
    parser.add_argument("--generator", default="target/release/examples/generate")
    parser.add_argument("--work-dir", default="target")
    args = parser.parse_args()
    print("| Tokens | Index (GB) | Command | Seconds | Processor seconds | Peak (MiB) ", end="")
    print("| Scratch (bytes a token) | Read (GB) | Written (GB) |\n|--:|--:|---|" + "--:|" * 6)
    results = []
    for tokens in args.tokens.split(","):
        with tempfile.TemporaryDirectory(dir=args.work_dir) as folder:
            results.append(run_size(tokens, args, Path(folder)))
        print_rows(results[-1])
    if args.plot:
        plot(results, args.memory, args.plot)


if __name__ == "__main__":
    main()
