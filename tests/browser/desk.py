"""What a reader has: a folder in which to run the command, and tabs in which to open its pages."""

import csv
import io
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("MWU_INDEX", ROOT / "target/release/mwu-index")).resolve()
HARBOUR = str(ROOT / "fixtures/harbour")


@dataclass
class Browser:
    driver: WebDriver
    downloads: Path
    # The tab that stays open between tests.
    home: str
    problems: list[str] = field(default_factory=list)
    current: str = ""


def rows(download: str) -> dict[str, str]:
    assert download.startswith(("\ufeffunit,decision\n", "\ufeffunit,decision,forms\n"))
    return {row["unit"]: row["decision"] for row in csv.DictReader(io.StringIO(download[1:]))}


class Page:
    """One tab. Elements are named by CSS selectors."""

    def __init__(self, browser: Browser, path: Path) -> None:
        self.browser = browser
        browser.driver.switch_to.new_window("tab")
        self.tab = browser.current = browser.driver.current_window_handle
        self.resize(1360, 800)
        self.open(path)

    @property
    def driver(self) -> WebDriver:
        if self.browser.current != self.tab:
            self.browser.driver.switch_to.window(self.tab)
            self.browser.current = self.tab
        return self.browser.driver

    def wait(self, holds: Callable[[], Any]) -> Any:
        return WebDriverWait(self.driver, 30, poll_frequency=0.02).until(lambda _: holds())

    def open(self, path: Path) -> None:
        self.driver.get(path.as_uri())
        self.wait_until_ready()

    def reload(self) -> None:
        self.driver.refresh()
        self.wait_until_ready()

    def wait_until_ready(self) -> None:
        self.wait(lambda: self.count("#download:enabled"))

    def resize(self, width: int, height: int) -> None:
        viewport = {"width": width, "height": height}
        self.driver.browsing_context.set_viewport(context=self.tab, viewport=viewport)

    def script(self, code: str, *args: Any) -> Any:
        return self.driver.execute_script(code, *args)

    def each(self, selector: str, expression: str) -> list[Any]:
        """The value of a JavaScript expression for each element `e`."""
        return self.script(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector
        )

    def texts(self, selector: str) -> list[str]:
        return self.each(selector, "e.textContent")

    def text(self, selector: str) -> str:
        return self.texts(selector)[0]

    def count(self, selector: str) -> int:
        return len(self.each(selector, "0"))

    def shows(self, selector: str) -> bool:
        return any(self.each(selector, "e.checkVisibility()"))

    def in_view(self, selector: str) -> list[bool]:
        """Whether the top and the bottom of each element are on the screen, with nothing over them."""
        hit = "e.contains(document.elementFromPoint(box.x + box.width / 2, y))"
        edges = f"(box => [box.top + 2, box.bottom - 2].every(y => {hit}))(e.getBoundingClientRect())"
        return self.each(selector, edges)

    def find(self, selector: str) -> WebElement:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def click(self, selector: str) -> None:
        self.find(selector).click()

    def choose(self, selector: str, value: str) -> None:
        Select(self.find(selector)).select_by_value(value)
        # A reader's choice sends this event, and chromedriver's does not.
        self.each(selector, "e.dispatchEvent(new Event('input', {bubbles: true}))")

    def fill(self, selector: str, text: str) -> None:
        self.find(selector).clear()
        self.find(selector).send_keys(text)

    def press(self, keys: str) -> None:
        """Keys are separated by spaces, and those such as `End` go by name."""
        typed = [key if len(key) == 1 else getattr(Keys, key.upper()) for key in keys.split()]
        ActionChains(self.driver).send_keys(*typed).perform()

    def units(self, state: str = "") -> list[str]:
        """The rows in sight, or those of them that match a selector."""
        return [text.lower() for text in self.texts(f"#rows .row{state} .unit")]

    def selected(self) -> str:
        return self.units("[aria-selected=true]")[0]

    def decided(self) -> dict[str, str]:
        return {unit: mark for mark in ("accept", "reject") for unit in self.units(f"[data-decision={mark}]")}

    def load(self, path: Path) -> str:
        """Loads a file of decisions, and returns what the page says of it."""
        self.click("#load")
        self.find("#file").send_keys(str(path))
        self.wait(lambda: not self.shows("#loading") or self.text("#file-problem"))
        if not self.shows("#loading"):
            return self.text("#last")
        self.click("#loading form button")
        return self.text("#file-problem")


class Desk:
    def __init__(self, folder: Path, browser: Browser) -> None:
        self.folder = folder
        self.browser = browser
        self.pages: list[Page] = []
        self.made = 0

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text, encoding="utf-8", newline="")
        return name

    def run(self, *args: str) -> str:
        done = subprocess.run([BINARY, *args], cwd=self.folder, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def extract(self, *args: str) -> list[dict[str, str]]:
        header, *lines = (line.split("\t") for line in self.run("extract", *args).split("\n") if line)
        return [dict(zip(header, row, strict=True)) for row in lines]

    def make(self, *args: str, name: str = "review.html") -> Path:
        path = self.folder / name
        self.run("report", *args, "-o", name)
        # A reader takes more than the second by which a browser tells two versions of a file apart.
        self.made += 1
        os.utime(path, (0, 1_700_000_000 + 60 * self.made))
        return path

    def report(self, *args: str, name: str = "review.html") -> Page:
        """Makes a page and opens it in a new tab."""
        self.pages.append(Page(self.browser, self.make(*args, name=name)))
        return self.pages[-1]

    def download(self, page: Page) -> str:
        """The text of the download, which is also saved as decisions.csv."""
        page.click("#download")

        def finished() -> Path | None:
            files = list(self.browser.downloads.iterdir())
            is_whole = len(files) == 1 and files[0].suffix == ".csv" and files[0].stat().st_size > 0
            return files[0] if is_whole else None

        return page.wait(finished).replace(self.folder / "decisions.csv").read_text(encoding="utf-8")

    def close(self) -> None:
        for page in self.pages:
            page.script("localStorage.clear()")
            page.driver.close()
        self.browser.driver.switch_to.window(self.browser.home)
        self.browser.current = self.browser.home
