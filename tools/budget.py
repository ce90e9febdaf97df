"""Check that --memory holds on corpora built to break it, and print a Markdown table.

    python3 tools/budget.py ../shared/corpora/brown [--memory 64M] [--cases repeated,one-word]

Each case runs `build`, `extract`, `count` and `verify`. The script fails if one of them exceeds the budget
or gives a wrong count. The corpora take up to 1 GB each, and are removed afterwards.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from measure import measure

MILLION = 1_000_000


class Case(NamedTuple):
    title: str
    format: str
    text: Callable[[Path], Iterator[str]]
    query: str
    freq: int


def repeated(brown: Path) -> Iterator[str]:
    for _ in range(20):
        yield from (path.read_text() for path in sorted(brown.iterdir()))


def one_word(_: Path) -> Iterator[str]:
    return ("a " * MILLION for _ in range(50))


def distinct(_: Path) -> Iterator[str]:
    for million in range(20):
        yield "blue moon\n"
        yield " ".join(f"w{million * MILLION + number:x}" for number in range(MILLION)) + "\n"


def one_line(_: Path) -> Iterator[str]:
    """1,000 pieces of 1 MB, each with the query once, drawn from 100,000 words by Zipf's law."""
    generator = random.Random(1)
    words = [f"word{number}" for number in range(100_000)]
    stock = generator.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=MILLION)
    for _piece in range(1000):
        yield " ".join(generator.choices(stock, k=150_000))[: MILLION - 11] + " blue moon "


CASES = {
    "repeated": Case("Brown, 20 times", "tagged", repeated, "either _ or", 20 * 65),
    "one-word": Case("50M copies of one word", "tokens", one_word, "a _ a", 50 * MILLION - 2),
    "distinct": Case("20M distinct words", "tokens", distinct, "blue moon", 20),
    "one-line": Case("1 GB without a line break", "tokens", one_line, "blue moon", 1000),
}


def run_case(case: Case, args: argparse.Namespace, folder: Path) -> bool:
    corpus, index, output = (str(folder / name) for name in ("corpus", "index", "out.tsv"))
    with open(corpus, "w") as file:
        file.writelines(case.text(args.brown))
    commands = [
        ["build", corpus, "--format", case.format, "-o", index],
        *(["extract", index, "--method", method, "-o", output] for method in args.methods.split(",")),
        ["count", index, case.query, "-o", output],
        ["verify", index],
    ]
    runs = [measure([args.binary, *command, "--memory", f"{args.mib}M", "--quiet"]) for command in commands]
    print(
        f"| {case.title} |", *(f"{run.peak_mib:.0f} MiB, {run.seconds:.1f} s |" for run in runs), flush=True
    )
    freq = int(Path(output).read_text().split()[-1])
    if freq != case.freq:
        print(f"{case.query}: expected {case.freq}, found {freq}", file=sys.stderr)
    return freq == case.freq and all(run.peak_mib <= args.mib for run in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("brown", type=Path, help="the folder of the Brown corpus")
    parser.add_argument("--memory", dest="mib", type=lambda size: int(size.removesuffix("M")), default=64)
    parser.add_argument("--cases", default=",".join(CASES))
    parser.add_argument("--methods", default="ranked,helas,affinity")
    parser.add_argument("--binary", default="target/release/mwu-index")
    parser.add_argument("--work-dir", default="target")
    args = parser.parse_args()
    subprocess.run([args.binary, "--version"], check=True, stdout=subprocess.DEVNULL)
    columns = ["Corpus", "build", *args.methods.split(","), "count", "verify"]
    print("|", " | ".join(columns), "|\n|---|" + "--:|" * (len(columns) - 1))
    passed = True
    for name in args.cases.split(","):
        with tempfile.TemporaryDirectory(dir=args.work_dir) as folder:
            passed &= run_case(CASES[name], args, Path(folder))
    if not passed:
        sys.exit("a budget or a count failed")


if __name__ == "__main__":
    main()
