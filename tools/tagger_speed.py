"""The speed of tagging and lemmatising English, beside spaCy's small model, on the same tokens.

    cargo build --release && cargo build --release -p mwu-tagger --example speed
    python tools/tagger_speed.py RAW_FOLDER

It needs `spacy` and `en_core_web_sm`. Our time is that of a whole process, which also loads the model and
reads and splits the lines. spaCy's is only that of its tagger and lemmatiser, on a sample of the sentences.
"""

import argparse
import subprocess
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import spacy
from spacy.tokens import Doc

from measure import measure

SPACY_SENTENCES = 4000


def time_spacy(tokens: Path) -> tuple[int, float]:
    """The tokens of a sample, and the processor seconds that they take."""
    lines = tokens.read_bytes().splitlines()
    sample = [line.decode().split() for line in lines[:: max(1, len(lines) // SPACY_SENTENCES)]]
    nlp = spacy.load("en_core_web_sm", exclude=["parser", "ner", "senter"])
    documents = [Doc(nlp.vocab, words=words) for words in sample if words]
    start = time.process_time()
    return sum(len(document) for document in nlp.pipe(documents)), time.process_time() - start


def print_row(name: str, tokens: int, seconds: float) -> None:
    print(f"| {name} | {tokens:,} | {seconds:.2f} | {tokens / seconds:,.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--binary", type=Path, default=Path("target/release/mwu-index"))
    parser.add_argument("--example", type=Path, default=Path("target/release/examples/speed"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        units, tokens, count = (Path(folder, name) for name in ("units.txt", "tokens.txt", "count"))
        # `annotate --words` writes the tokens of raw text. It wants a list, and this one marks nothing.
        units.write_text("no-such-word no-such-word\n")
        command = [args.binary, "annotate", args.corpus, "--units", units, "--words", "--quiet", "-o", tokens]
        subprocess.run(command, check=True)
        print("| Tagger | Tokens | Processor seconds | Tokens a second |\n|---|--:|--:|--:|")
        for cache in (64, 8, 2):
            with count.open("wb") as output:
                cost = measure([args.example, "en", tokens, str(cache)], stdout=output)
            print_row(f"mwu-index, cache of {cache} MiB", int(count.read_text()), cost.processor_seconds)
        print_row(f"spaCy {version('spacy')}, en_core_web_sm", *time_spacy(tokens))


if __name__ == "__main__":
    main()
