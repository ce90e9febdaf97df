"""Time the reading of documents: tables beside JSON Lines, HTML, and a PDF beside pdftotext.

    python3 tools/document_speed.py TEXTS PAGES MANUAL.pdf [--megabytes 30] [--large-parquet 2000]

TEXTS is a folder of raw text, whose paragraphs become the rows of the tables, and PAGES a folder of HTML.
It times the whole of `build --no-tags`, and then reading alone with the benchmark `read`. The inputs take
turns, and each figure is a median. It needs pandas, pyarrow and pdftotext.
"""

import argparse
import itertools
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from measure import Measurement, measure


def table(texts: Path, megabytes: int) -> pd.DataFrame:
    files = (path.read_text(errors="replace") for path in sorted(texts.rglob("*")) if path.is_file())
    paragraphs = (piece.strip() for text in files for piece in text.split("\n\n") if piece.strip())
    rows, size = [], 0
    for paragraph in itertools.cycle(paragraphs):
        if (size := size + len(paragraph)) > megabytes * 10**6:
            break
        rows.append(paragraph)
    return pd.DataFrame({"text": rows, "year": [1900 + number % 100 for number in range(len(rows))]})


def report(name: str, runs: list[Measurement], size: int) -> None:
    seconds = statistics.median(run.seconds for run in runs)
    processor = statistics.median(run.processor_seconds for run in runs)
    figures = f"{seconds:.2f} s | {processor:.2f} s | {max(run.peak_mib for run in runs):.0f} MiB"
    print(f"| {name} | {size / 1e6:.1f} MB | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in "texts", "pages", "manual":
        parser.add_argument(name, type=Path)
    parser.add_argument("--binary", default="target/release/mwu-index")
    parser.add_argument("--reader", default="cargo bench --quiet --bench read --", help="the benchmark")
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--megabytes", type=int, default=30, help="of text in each table")
    parser.add_argument(
        "--large-parquet", type=int, metavar="MB", help="only build a file of this size, at 256M"
    )
    args = parser.parse_args()
    frame = table(args.texts, args.megabytes)
    print("| Input | Size | Time | Processor | Peak |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory(dir=".") as scratch:
        folder = Path(scratch)

        def build(corpus: Path, *flags: str) -> Measurement:
            index = ["-o", str(folder / "index"), "--force"]
            return measure([args.binary, "build", corpus, *index, "--no-tags", "--quiet", *flags])

        if args.large_parquet:
            path, rows = folder / "large.parquet", pa.Table.from_pandas(frame)
            with pq.ParquetWriter(path, rows.schema, compression="none") as writer:
                while path.stat().st_size < args.large_parquet * 10**6:
                    writer.write_table(rows)
            report("Parquet at `256M`", [build(path, "--memory", "256M")], path.stat().st_size)
            return
        frame.to_json(folder / "t.jsonl", orient="records", lines=True, force_ascii=False)
        frame.to_csv(folder / "t.csv", index=False)
        frame.to_parquet(folder / "t.parquet")
        inputs = {"JSON Lines": folder / "t.jsonl", "CSV": folder / "t.csv", "Parquet": folder / "t.parquet"}
        inputs |= {"HTML": args.pages, "PDF": args.manual}
        runs: dict[str, list[Measurement]] = {name: [] for name in [*inputs, "`pdftotext`"]}
        for _ in range(args.runs):
            for name, path in inputs.items():
                runs[name].append(build(path))
            runs["`pdftotext`"].append(measure(["pdftotext", args.manual, "-"]))
        for name, measured in runs.items():
            path = inputs.get(name, args.manual)
            files = path.rglob("*.html") if path.is_dir() else [path]
            report(name, measured, sum(file.stat().st_size for file in files))
        subprocess.run([*shlex.split(args.reader), *inputs.values()], check=True)


if __name__ == "__main__":
    main()
