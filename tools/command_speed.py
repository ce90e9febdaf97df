"""Time every command that takes a corpus or an index, through the command line and through Python.

    python tools/command_speed.py CORPUS... [--runs 3]

Each corpus is read with no flag, and the query is the first unit of its list. Figures are medians of
processor seconds. Those of the command line cover a whole process, and those of Python one call on an index
that it opens anew. Both write their result to a file.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import mwu_index
from measure import measure
from mwu_index import Index

Job = tuple[list[str | Path], Callable[[], object]]


def jobs(corpus: Path, folder: Path) -> dict[str, Job]:
    """For each row of the table, its arguments and the same as a call."""
    path, built, units = folder / "index", folder / "built", folder / "units.tsv"
    table, page, text = folder / "out.tsv", folder / "out.html", folder / "out.txt"
    first = Index.build(corpus, path).extract(top=1000)
    first.save(units)
    query = first[0].unit

    def index() -> Index:
        return Index.open(path)

    def listing(command: str, *queries: str, method: str | None = None) -> Job:
        options = {"method": method} if method else {}
        flags = ["--method", method] if method else []
        return (
            [command, path, *queries, *flags, "-o", table],
            lambda: getattr(index(), command)(*queries, **options).save(table),
        )

    return {
        "build": (["build", corpus, "-o", built, "--force"], lambda: Index.build(corpus, built, force=True)),
        **{method: listing("extract", method=method) for method in ("ranked", "helas", "affinity")},
        **{command: listing(command) for command in ("sweep", "ngrams")},
        "count": (["count", path, query], lambda: index().count(query)),
        **{command: listing(command, query) for command in ("concordance", "collocates", "explain")},
        "report": (["report", path, "-o", page], lambda: index().report(page)),
        "annotate": (
            ["annotate", corpus, "--units", units, "--words", "-o", text],
            lambda: mwu_index.annotate(corpus, text, units=units, words=True),
        ),
        "tag": (["tag", corpus, "-o", text], lambda: mwu_index.tag(corpus, text)),
        "evaluate": (["evaluate", units, "--gold", units], lambda: mwu_index.evaluate(units, units)),
        "info": (["info", path], lambda: index().info()),
        "verify": (["verify", path], lambda: index().verify()),
    }


def seconds(job: Job, binary: str) -> tuple[float, float]:
    arguments, call = job
    process, start = measure([binary, *arguments, "--quiet"]), time.process_time()
    call()
    return process.processor_seconds, time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--binary", default="target/release/mwu-index")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    rows: dict[str, list[float]] = {}
    for corpus in args.corpora:
        with tempfile.TemporaryDirectory(dir="target") as folder:
            for name, job in jobs(corpus, Path(folder)).items():
                runs = [seconds(job, args.binary) for _ in range(args.runs)]
                rows.setdefault(name, []).extend(map(statistics.median, zip(*runs, strict=True)))
    print("| Command |", *(f"{corpus.name} | In Python |" for corpus in args.corpora))
    print("|---|" + "--:|--:|" * len(args.corpora))
    for name, figures in rows.items():
        print(f"| `{name}` |", *(f"{figure:.3f} |" for figure in figures))


if __name__ == "__main__":
    main()
