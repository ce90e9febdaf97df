"""Time mwu-index beside gensim, NLTK and colibri-core, and print a Markdown table.

    pip install -r tools/requirements-peers.txt
    python tools/peers.py CORPUS --threads 1,2 --runs 3

Each figure covers whole processes, from the corpus to results on disk. Runs are interleaved, so that a
change in the machine's speed falls on all tools alike. The tools do different jobs: the table names each.
"""

import argparse
import importlib.util
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from measure import Measurement, measure

# The defaults of `mwu-index extract`.
MIN_FREQ = 2
WINDOW = 7

TARGET = Path(__file__).resolve().parent.parent / "target"

# A token without a letter or digit is punctuation.
is_word = re.compile(r"[^\W_]").search


@dataclass(frozen=True)
class Corpus:
    """A file or a folder of files, a sentence a line, streamed in lower case and split at punctuation."""

    path: Path
    tagged: bool

    def files(self) -> list[Path]:
        if not self.path.is_dir():
            return [self.path]
        return sorted(
            path
            for path in self.path.rglob("*")
            if path.is_file()
            and not any(part.startswith((".", "README")) for part in path.relative_to(self.path).parts)
        )

    def segments(self, *, keep_tags: bool = False) -> Iterator[list[str]]:
        """Runs of words between punctuation, each as `word/tag` if there are tags to keep."""
        tagged = self.tagged
        for path in self.files():
            with path.open(encoding="utf-8-sig") as lines:
                for line in lines:
                    segment: list[str] = []
                    for token in line.lower().split():
                        word = (token.rpartition("/")[0] or token) if tagged else token
                        if word.isalnum() or is_word(word):
                            segment.append(token if keep_tags else word)
                        elif segment:
                            yield segment
                            segment = []
                    if segment:
                        yield segment


def write_scores(scores: Iterable[tuple[str, float]], folder: Path) -> None:
    with (folder / "units.tsv").open("w", encoding="utf-8") as out:
        out.writelines(f"{unit}\t{score:.7g}\n" for unit, score in scores)


# Each peer imports its own library, so that none pays for the start-up of another.


def run_gensim(corpus: Corpus, folder: Path) -> None:
    from gensim.models.phrases import Phrases

    # The default delimiter, "_", can occur inside a word.
    phrases = Phrases(corpus.segments(), min_count=MIN_FREQ, scoring="npmi", threshold=0.0, delimiter=" ")
    write_scores(sorted(phrases.export_phrases().items(), key=lambda pair: -pair[1]), folder)


def run_nltk(corpus: Corpus, folder: Path) -> None:
    from nltk.collocations import TrigramCollocationFinder
    from nltk.metrics import BigramAssocMeasures, TrigramAssocMeasures

    def is_no_term(*ngram: str) -> bool:
        """Whether it fails to run from an adjective or noun to a noun, in Brown or Penn tags."""
        first, last = ngram[0].rpartition("/")[2], ngram[-1].rpartition("/")[2]
        return not (first.startswith(("jj", "nn", "np")) and last.startswith(("nn", "np")))

    # Interning keeps one copy of each token, and the bigram finder reuses the counts of this one pass.
    trigrams = TrigramCollocationFinder.from_documents(
        map(sys.intern, segment) for segment in corpus.segments(keep_tags=True)
    )
    bigrams = trigrams.bigram_finder()
    scores: list[tuple[tuple[str, ...], float]] = []
    for finder, measures in ((bigrams, BigramAssocMeasures), (trigrams, TrigramAssocMeasures)):
        finder.apply_freq_filter(MIN_FREQ)
        if corpus.tagged:
            finder.apply_ngram_filter(is_no_term)
        scores += finder.score_ngrams(measures.pmi)
    write_scores(((" ".join(ngram), score) for ngram, score in scores), folder)


def run_colibri(corpus: Corpus, folder: Path) -> None:
    import colibricore

    text, encoded = folder / "corpus.txt", folder / "corpus.colibri.dat"
    with text.open("w", encoding="utf-8") as out:
        out.writelines(" ".join(segment) + "\n" for segment in corpus.segments())
    encoder = colibricore.ClassEncoder()
    encoder.build(str(text))
    encoder.save(str(folder / "corpus.colibri.cls"))
    encoder.encodefile(str(text), str(encoded))
    options = colibricore.PatternModelOptions(
        mintokens=MIN_FREQ, maxlength=WINDOW, doskipgrams_exhaustive=True, quiet=True
    )
    model = colibricore.UnindexedPatternModel()
    model.train(str(encoded), options)
    model.write(str(folder / "corpus.colibri.patternmodel"))


@dataclass(frozen=True)
class Peer:
    """A tool to compare with. Its key in `PEERS` is both its module and its name on PyPI."""

    job: str
    run: Callable[[Corpus, Path], None]


PEERS = {
    "gensim": Peer("Phrases, one pass: scored adjacent pairs", run_gensim),
    "nltk": Peer("Scored bigrams and trigrams, filtered by tag if tagged", run_nltk),
    "colibricore": Peer(f"Counts of ngrams and skipgrams to length {WINDOW}", run_colibri),
}


@dataclass
class Row:
    """A line of the table. `run` does the job once, in the empty folder that it is given."""

    tool: str
    job: str
    run: Callable[[Path], Measurement]
    runs: list[Measurement] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return statistics.median(run.seconds for run in self.runs)

    @property
    def peak_mib(self) -> float:
        return statistics.median(run.peak_mib for run in self.runs)


def measure_ours(args: argparse.Namespace, threads: int | None, folder: Path) -> Measurement:
    index = folder / "index"
    format_flags = ["--format", args.format] if args.format else []
    flags = ["--memory", args.memory] if args.memory else []
    flags += ["--threads", str(threads)] if threads else []
    flags += ["--quiet"]
    build = measure([args.binary, "build", args.corpus, "-o", index, *format_flags, *flags])
    extract = measure(
        [args.binary, "extract", index, "--method", "helas", *flags, "-o", folder / "units.tsv"]
    )
    return build.then(extract)


def measure_peer(args: argparse.Namespace, name: str, folder: Path) -> Measurement:
    command = [sys.executable, __file__, args.corpus, "--format", args.format or "tagged"]
    return measure([*command, "--run-peer", name, "--work-dir", folder])


def make_rows(args: argparse.Namespace) -> list[Row]:
    # Slow to import, and the peers' processes load this file too.
    from importlib.metadata import version

    rows = []
    for threads in args.threads or [None]:
        tool = "mwu-index"
        tool += f", {threads} thread{'s' if threads > 1 else ''}" if threads else ""
        tool += f", {args.memory}" if args.memory else ""
        rows.append(Row(tool, "Index, then `helas` units", partial(measure_ours, args, threads)))
    for name in args.peers:
        rows.append(Row(f"{name} {version(name)}", PEERS[name].job, partial(measure_peer, args, name)))
    return rows


def table(rows: list[Row]) -> str:
    """Medians, and their ratios to those of the first row."""
    ours = rows[0]
    lines = [
        "| Tool | Job | Wall (s) | Range (s) | Peak RSS (MiB) | Time ratio | RSS ratio |",
        "|---|---|--:|--:|--:|--:|--:|",
    ]
    for row in rows:
        times = [run.seconds for run in row.runs]
        lines.append(
            f"| {row.tool} | {row.job} | {row.seconds:.2f} | {min(times):.2f} to {max(times):.2f} "
            f"| {row.peak_mib:.0f} | {row.seconds / ours.seconds:.2f} | {row.peak_mib / ours.peak_mib:.2f} |"
        )
    return "\n".join(lines)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a positive whole number, found {text!r}")
    return int(text)


def thread_list(text: str) -> list[int]:
    return [positive(count) for count in text.split(",")]


def peer_list(text: str) -> list[str]:
    names = [] if text == "none" else text.split(",")
    for name in names:
        if name not in PEERS:
            raise argparse.ArgumentTypeError(f"expected one of {', '.join(PEERS)}, found {name!r}")
    return names


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("corpus", type=Path, help="a file or folder of uncompressed UTF-8, a sentence a line")
    add("--format", choices=["tagged", "tokens"], help="peers assume word/TAG unless this is tokens")
    add("--binary", type=Path, default=TARGET / "release/mwu-index", help="default: target/release/mwu-index")
    add("--peers", type=peer_list, default=list(PEERS), help=f"some of {','.join(PEERS)} (default), or none")
    add("--runs", type=positive, default=3, help="runs of each tool, to take the median of (default: 3)")
    add("--memory", help="the budget of mwu-index, such as 256M")
    add("--threads", type=thread_list, help="threads of mwu-index, such as 1,2; ratios are to the first")
    add("--work-dir", type=Path, default=TARGET / "peers", help="on a real disk (default: target/peers)")
    add("--run-peer", choices=list(PEERS), help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not args.corpus.exists():
        parser.error(f"no corpus at {args.corpus}")
    if not args.run_peer:
        args.binary = args.binary.absolute()
        if not args.binary.is_file():
            parser.error(f"no binary at {args.binary}: run cargo build --release, or give --binary")
        for name in args.peers:
            if importlib.util.find_spec(name) is None:
                parser.error(f"{name} is not installed: run pip install -r tools/requirements-peers.txt")
    return args


def warm_cache(corpus: Corpus) -> None:
    """Read the corpus once, so that the first tool to run does not pay for the disk alone."""
    for path in corpus.files():
        with path.open("rb") as file:
            while file.read(2**20):
                pass


def main() -> None:
    args = parse_args()
    corpus = Corpus(args.corpus, tagged=args.format != "tokens")
    if args.run_peer:
        PEERS[args.run_peer].run(corpus, args.work_dir)
        return

    rows = make_rows(args)
    args.work_dir.mkdir(parents=True, exist_ok=True)
    warm_cache(corpus)
    for number in range(1, args.runs + 1):
        for row in rows:
            with tempfile.TemporaryDirectory(dir=args.work_dir) as folder:
                try:
                    run = row.run(Path(folder))
                except subprocess.CalledProcessError as error:
                    sys.exit(f"{row.tool} failed with status {error.returncode}: {' '.join(error.cmd)}")
            row.runs.append(run)
            print(f"run {number}: {row.tool}: {run.seconds:.2f} s, {run.peak_mib:.0f} MiB", file=sys.stderr)
    print(table(rows))


if __name__ == "__main__":
    main()
