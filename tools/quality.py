"""Score mwu-index, gensim and NLTK against gold lists, and write the table into docs/evaluation.md.

    pip install -r tools/requirements-peers.txt
    python tools/quality.py

With --cases, the table is only printed.
"""

import argparse
import importlib.util
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from quality_corpora import CASES, Case, Sources, write_lines
from quality_peers import PEERS
from quality_scores import method_precision, precision

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/evaluation.md"
START, END = "<!-- quality table: start -->\n", "<!-- quality table: end -->\n"
METHODS = ["ranked", "helas", "affinity"]


def peer_precision(binary: Path, case: Case, peer: str, work: Path) -> list[float]:
    """At each depth, that of the peer's best recipe."""
    scores = [
        precision(binary, case, write_lines(work / "peer.txt", ["unit", *units]))
        for units in PEERS[peer](case)
    ]
    return [max(at_depth) for at_depth in zip(*scores, strict=True)]


def case_rows(binary: Path, case: Case, methods: list[str], work: Path) -> Iterator[str]:
    ours = [method_precision(binary, case, method, work) for method in methods]
    peers = [peer_precision(binary, case, peer, work) for peer in PEERS]
    for at, depth in enumerate(case.depths):
        best = max(scores[at] for scores in peers)
        ratio = f"{ours[0][at] / best:.2f}" if best else "n/a"
        cells = [f"{depth:,}", *(f"{scores[at]:.3f}" for scores in ours + peers), ratio]
        if depth == case.depth:
            cells = [f"**{cell}**" for cell in cells]
        yield f"| {'' if at else case.title} | {' | '.join(cells)} |"


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("--binary", type=Path, default=ROOT / "target/release/mwu-index", help="default: the release build")
    add("--methods", nargs="+", choices=METHODS, default=METHODS, help="the ratio is that of the first")
    add("--cases", nargs="+", choices=list(CASES), help="only these corpora")
    add("--shared", type=Path, default=ROOT.parent / "shared", help="the folder with corpora/ and gold/")
    add("--downloads", type=Path, default=ROOT / "target/downloads", help="where People's Daily is kept")
    args = parser.parse_args()
    args.binary = args.binary.absolute()
    if not args.binary.is_file():
        parser.error(f"{args.binary} is missing: run cargo build --release, or give --binary")
    if not (args.shared / "gold").is_dir():
        parser.error(f"{args.shared} has no gold lists: give --shared")
    if not all(importlib.util.find_spec(peer.lower()) for peer in PEERS):
        parser.error("a peer is missing: run pip install -r tools/requirements-peers.txt")
    return args


def main() -> None:
    args = parse_args()
    before, start, rest = PAGE.read_text(encoding="utf-8").partition(START)
    _, end, after = rest.partition(END)
    if not (start and end):
        sys.exit(f"{PAGE}: restore the lines {START.strip()} and {END.strip()}")
    names = ["k", *(f"`{method}`" for method in args.methods), *PEERS, f"`{args.methods[0]}` / better peer"]
    lines = [f"| Corpus | {' | '.join(names)} |", "|---|" + "--:|" * len(names)]
    print(*lines, sep="\n")
    for name in args.cases or CASES:
        with tempfile.TemporaryDirectory() as folder:
            work = Path(folder)
            try:
                case = CASES[name](Sources(args.shared, args.downloads, work))
                rows = list(case_rows(args.binary, case, args.methods, work))
            except subprocess.CalledProcessError as error:
                sys.exit(f"{name}: status {error.returncode} from {' '.join(map(str, error.cmd))}")
        print(*rows, sep="\n", flush=True)
        lines += rows
    if not args.cases:
        table = "".join(f"{line}\n" for line in lines)
        PAGE.write_text(f"{before}{START}{table}{END}{after}", encoding="utf-8")


if __name__ == "__main__":
    main()
