"""A headless Chromium, and reports to open in it."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, BrowserContext, Page, expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("MWU_INDEX", ROOT / "target/release/mwu-index")).resolve()


class Desk:
    """A folder in which to run the command, and a browser profile in which to open its pages."""

    harbour = str(ROOT / "fixtures/harbour")

    def __init__(self, folder: Path, context: BrowserContext) -> None:
        self.folder = folder
        self.context = context
        self.opened: set[str] = set()

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def run(self, *args: str) -> str:
        done = subprocess.run([BINARY, *args], cwd=self.folder, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def extract(self, *args: str) -> list[dict[str, str]]:
        header, *rows = (line.split("\t") for line in self.run("extract", *args).split("\n") if line)
        return [dict(zip(header, row, strict=True)) for row in rows]

    def report(self, *args: str) -> Page:
        path = self.folder / f"report-{len(self.opened)}.html"
        self.run("report", *args, "-o", str(path))
        self.opened.add(path.as_uri())
        return self.open(path.as_uri())

    def open(self, url: str) -> Page:
        page = self.context.new_page()
        page.goto(url)
        expect(page.locator("#download")).to_be_enabled()
        return page

    def download(self, page: Page) -> str:
        """The text of the download, which is also saved as decisions.csv."""
        with page.expect_download() as download:
            page.get_by_role("button", name="Download decisions").click()
        download.value.save_as(self.folder / "decisions.csv")
        return (self.folder / "decisions.csv").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    chromium = shutil.which("chromium")
    assert chromium, "install the package chromium"
    assert BINARY.is_file(), f"{BINARY} is missing; build it, or set MWU_INDEX"
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=chromium,
            args=["--disable-background-networking", "--disable-component-update"],
            # Chromium refuses to start its sandbox as root.
            chromium_sandbox=os.geteuid() != 0,
        )
        yield launched
        launched.close()


@pytest.fixture
def desk(browser: Browser, tmp_path: Path) -> Iterator[Desk]:
    """Fails any test whose pages log anything, open a dialog or request anything but themselves."""
    context = browser.new_context(viewport={"width": 1360, "height": 800}, offline=True)
    problems: list[str] = []
    requests: set[str] = set()
    context.on("console", lambda message: problems.append(message.text))
    context.on("weberror", lambda error: problems.append(str(error.error)))
    context.on("dialog", lambda dialog: problems.append(dialog.message))
    context.on("request", lambda request: requests.add(request.url))
    made = Desk(tmp_path, context)
    yield made
    context.close()
    assert problems == []
    assert requests == made.opened
