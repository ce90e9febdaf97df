"""Time each method beside helas, and Python beside the command line, in interleaved runs.

    python tools/methods.py CORPUS --runs 5

The Python row needs the installed package. It covers a whole process, the interpreter's start included.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from measure import measure

TARGET = Path(__file__).resolve().parent.parent / "target"
SCRIPT = """import sys, mwu_index
corpus, index, output, memory = sys.argv[1:]
mwu_index.Index.build([corpus], index, force=True, memory=memory).extract(method="helas").save(output)"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--binary", type=Path, default=TARGET / "release/mwu-index")
    parser.add_argument("--memory", default="1G")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--skip", nargs="+", default=[], help="rows to leave out, such as sweep or python")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=TARGET) as work:
        index, output, limits = f"{work}/index", f"{work}/units.tsv", ["--memory", args.memory, "--quiet"]
        commands = {"build": [args.binary, "build", args.corpus, "-o", index, "--force", *limits]}
        for method in ("helas", "ranked", "affinity"):
            commands[method] = [args.binary, "extract", index, "--method", method, "-o", output, *limits]
        commands["sweep"] = [args.binary, "sweep", index, "-o", output, *limits]
        commands["python"] = [sys.executable, "-c", SCRIPT, args.corpus, index, output, args.memory]
        wanted = {name: command for name, command in commands.items() if name not in args.skip}
        runs = [{name: measure(command) for name, command in wanted.items()} for _ in range(args.runs)]
    print("| Job | Wall (s) | Peak (MiB) | Ratio | To |\n|---|--:|--:|--:|---|")
    for name in wanted:
        base = ["build", "helas"] if name == "python" else ["helas"]
        ratio = statistics.median(run[name].seconds / sum(run[part].seconds for part in base) for run in runs)
        seconds = statistics.median(run[name].seconds for run in runs)
        peak = max(run[name].peak_mib for run in runs)
        print(f"| {name} | {seconds:.2f} | {peak:.0f} | {ratio:.2f} | {' + '.join(base)} |")


if __name__ == "__main__":
    main()
