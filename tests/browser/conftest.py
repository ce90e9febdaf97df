"""Headless Chromium and Firefox. Every test runs in both, over file://."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from desk import BINARY, Browser, Desk
from selenium import webdriver
from selenium.webdriver.remote.webdriver import WebDriver

# Uncaught errors and blocked requests become messages of the console, which both drivers pass on.
REPORT_PROBLEMS = """() => {
  addEventListener("error", (event) => console.error(event.message));
  addEventListener("unhandledrejection", (event) => console.error(String(event.reason)));
  addEventListener("securitypolicyviolation", (event) => console.error(`blocked ${event.blockedURI}`));
}"""


def program(name: str) -> str:
    path = shutil.which(name)
    assert path, f"{name} is not on PATH; .ci/run shows how to install it"
    return path


def chromium(downloads: Path) -> WebDriver:
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    options.enable_bidi = True
    for flag in ("headless", "disable-gpu", "disable-background-networking", "disable-component-update"):
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        # Chromium refuses to start its sandbox as root.
        options.add_argument("--no-sandbox")
    preferences = {
        "download.default_directory": str(downloads),
        "profile.default_content_setting_values.automatic_downloads": 1,
    }
    options.add_experimental_option("prefs", preferences)
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox(downloads: Path) -> WebDriver:
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.enable_bidi = True
    options.add_argument("--headless")
    # geckodriver turns this off, which would give all local files one storage, as no reader's Firefox does.
    options.set_preference("security.fileuri.strict_origin_policy", True)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


@pytest.fixture(scope="session", params=[chromium, firefox])
def browser(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    assert BINARY.is_file(), f"{BINARY} is missing; build it, or set MWU_INDEX"
    downloads = tmp_path_factory.mktemp("downloads")
    with request.param(downloads) as driver:
        made = Browser(driver, downloads, home=driver.current_window_handle)
        driver.script.add_preload_script(function_declaration=REPORT_PROBLEMS)
        driver.script.add_console_message_handler(lambda message: made.problems.append(message.text))
        yield made


@pytest.fixture
def desk(browser: Browser, tmp_path: Path) -> Iterator[Desk]:
    """Fails any test whose pages log anything, throw or make a request. It leaves no storage behind."""
    browser.problems.clear()
    made = Desk(tmp_path, browser)
    yield made
    made.close()
    assert browser.problems == []
