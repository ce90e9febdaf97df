"""These tests run against the installed package: see tools/test-python."""

import subprocess
import sys
from pathlib import Path

import pytest

from mwu_index import Index

ROOT = Path(__file__).resolve().parents[2]
HARBOUR = ROOT / "fixtures/harbour"
COMMAND = Path(sys.executable).with_name("mwu-index")


def command(*arguments):
    return subprocess.run([COMMAND, *map(str, arguments)], check=True, capture_output=True).stdout


def harbour_sentences():
    lines = (line for path in sorted(HARBOUR.iterdir()) for line in path.read_text().splitlines())
    return [[tuple(item.rsplit("/", 1)) for item in line.split()] for line in lines if line]


@pytest.fixture(scope="session")
def harbour(tmp_path_factory):
    return Index.build([HARBOUR], tmp_path_factory.mktemp("harbour") / "index")


@pytest.fixture(scope="session")
def brown():
    path = ROOT.parent / "shared/corpora/brown"
    if not path.is_dir():
        pytest.skip("../shared has no Brown corpus")
    return path
