"""Chromium and Firefox under Selenium, headless, and able to reach no host but loopback."""

import os
import shutil
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.support.wait import WebDriverWait

from support.chromium import OFFLINE, PROGRAM

# The browser and its driver. Given both, Selenium downloads nothing.
PROGRAMS = {
    "chromium": (PROGRAM, shutil.which("chromedriver")),
    "firefox": (
        shutil.which("firefox-esr") or shutil.which("firefox"),
        shutil.which("geckodriver"),
    ),
}
DESKTOP = {"width": 1440, "height": 900}
PHONE = {"width": 390, "height": 844}


@contextmanager
def browser(name, dark=False):
    program, driver = PROGRAMS[name]
    if not (program and driver):
        stop = pytest.fail if os.environ.get(f"WIRESMITH_REQUIRE_{name.upper()}") else pytest.skip
        stop(f"the site's checks need {name} and its driver on the PATH")
    if name == "chromium":
        options = webdriver.ChromeOptions()
        # The sandbox does not start under root, as in CI. The browser loads only the tests' pages.
        for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", *OFFLINE):
            options.add_argument(flag)
        options.add_argument(f"--blink-settings=preferredColorScheme={int(not dark)}")
        start, service = webdriver.Chrome, webdriver.ChromeService(driver)
    else:
        options = webdriver.FirefoxOptions()
        options.add_argument("--headless")
        options.set_preference("network.dns.disabled", True)
        options.set_preference("network.proxy.type", 0)
        options.set_preference("layout.css.prefers-color-scheme.content-override", int(not dark))
        start, service = webdriver.Firefox, webdriver.FirefoxService(driver)
    options.binary_location, options.enable_bidi = program, True
    with start(options=options, service=service) as started:
        yield Reader(started)


class Reader:
    """A browser's one tab, with the scripts' errors and the requests that it has seen."""

    def __init__(self, driver):
        self.driver, self.errors, self.requests = driver, [], []
        self.run = driver.execute_script
        driver.script.add_javascript_error_handler(self.errors.append)
        driver.network.add_event_handler("before_request_sent", self._note)

    def _note(self, event):
        request = event["request"] if isinstance(event, dict) else event.request
        self.requests.append(request["url"])

    def open(self, url, viewport=DESKTOP):
        self.driver.get("about:blank")
        tab = self.driver.current_window_handle
        self.driver.browsing_context.set_viewport(context=tab, viewport=viewport)
        self.driver.get(url)

    def until(self, condition):
        wait = WebDriverWait(self.driver, 30, 0.05, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def shown(self, selector, text=""):
        """Waits for the first such element that is displayed."""

        def first():
            found = (each for each in self.all(selector) if each.is_displayed())
            return next((each for each in found if text in each.text), None)

        return self.until(first)

    def click(self, element):
        # Clear of the page's header.
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def press(self, keys):
        webdriver.ActionChains(self.driver).send_keys(keys).perform()

    def box(self, element):
        return self.run("return arguments[0].getBoundingClientRect().toJSON()", element)

    def on_screen(self, element):
        box, (width, height) = self.box(element), self.run("return [innerWidth, innerHeight]")
        return (
            0 <= box["left"] < box["right"] <= width and 0 <= box["top"] < box["bottom"] <= height
        )

    def search(self, query):
        """The addresses of the site's results, best first."""
        if not self.all("dialog[open]"):
            self.press("/")
            # It is empty once the index has loaded.
            self.until(lambda: self.all("dialog[open] [role=status]:empty"))
        script = """const [query, done] = arguments, input = document.querySelector("dialog input");
            input.value = query;
            input.dispatchEvent(new Event("input"));
            setTimeout(() => done([...document.querySelectorAll("dialog a")].map(a => a.href)));"""
        return self.driver.execute_async_script(script, query)
