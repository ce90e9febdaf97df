"""Time the reading of documents: tables beside JSON Lines, HTML, and a PDF beside pdftotext.

    python3 tools/document_speed.py TEXTS PAGES MANUAL.pdf [--megabytes 30] [--large-parquet 2000]

TEXTS is a folder of raw text, whose paragraphs become the rows of the tables, and PAGES a folder of HTML.
Each figure is the best of three runs of `build --no-tags`. It needs pandas, pyarrow and pdftotext.
"""

import argparse
import itertools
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
    best = min(runs, key=lambda run: run.seconds)
    figures = f"{best.seconds:.2f} s | {best.processor_seconds:.2f} s | {best.peak_mib:.0f} MiB"
    print(f"| {name} | {size / 1e6:.1f} MB | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in "texts", "pages", "manual":
        parser.add_argument(name, type=Path)
    parser.add_argument("--binary", default="target/release/mwu-index")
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
        for name, path in (inputs | {"PDF": args.manual}).items():
            report(name, [build(path) for _ in range(3)], path.stat().st_size)
        runs = [measure(["pdftotext", args.manual, "-"]) for _ in range(3)]
        report("`pdftotext`", runs, args.manual.stat().st_size)
        size = sum(path.stat().st_size for path in args.pages.rglob("*.html"))
        report("HTML", [build(args.pages) for _ in range(3)], size)


if __name__ == "__main__":
    main()
