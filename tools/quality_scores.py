"""The precision of a list or a method on a case, by `mwu-index evaluate`. Needs no peer."""

import csv
import subprocess
from pathlib import Path

from quality_corpora import Case


def precision(binary: Path, case: Case, units: Path) -> list[float]:
    """At each of the case's depths."""
    depths = list(map(str, case.depths))
    command: list[str | Path] = [binary, "evaluate", units, "--gold", case.gold, "--at", ",".join(depths)]
    command += ["--exclude", case.lexicon] if case.lexicon else []
    command += ["--temp-dir", units.parent, "--quiet"]
    table = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    rows = csv.DictReader(table.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    found = {row["group"]: float(row["precision"]) for row in rows if row["by"] == "top"}
    return [found[depth] for depth in depths]


def method_precision(binary: Path, case: Case, method: str, work: Path) -> list[float]:
    """With the method's defaults. Only `ranked` learns from a lexicon."""
    units = work / f"{method}.tsv"
    command: list[str | Path] = [binary, "extract", case.corpus, "--method", method, "--quiet", "-o", units]
    command += ["--lexicon", case.lexicon] if case.lexicon and method == "ranked" else []
    command += [] if case.tagset else ["--format", "tokens"]
    subprocess.run(command, check=True)
    return precision(binary, case, units)
