"""Pinecall's site as a reader meets it in Chromium and in Firefox, under a sub-path on loopback."""

import threading
import time
from base64 import b64encode
from functools import partial
from hashlib import sha384
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urljoin

import pytest
from selenium.webdriver import ActionChains, Keys

from support.browsers import DESKTOP, PHONE, PROGRAMS, browser
from support.node import MODULES, needs
from support.specs import load_text, pinecall_spec
from wiresmith.targets.docs import website
from wiresmith.targets.target import Package

pytestmark = [pytest.mark.slow, needs("mermaid")]
on_each_screen = pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])

REPOSITORY = "https://example.com/acme/notes"
# `page` fails on a request for the image inside it, which is outside the site's folder.
LOGO = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 10">
<rect width="30" height="10" fill="red"/><image href="/outside.png"/></svg>"""
ODD_NAMES = """
    commands:
      $: {}
      to: {}
      stepIn: {}
      step: {doc: 電話を転送します。}
    """


class Host(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path.startswith("/sites/slow") and self.path.endswith("mermaid.min.js"):
            time.sleep(0.5)
        super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    logo = tmp_path_factory.mktemp("project") / "logo.svg"
    logo.write_text(LOGO)
    mermaid = (MODULES / "mermaid" / "dist" / "mermaid.min.js").read_text("utf-8")
    packages = {"docs": Package(logo=logo, repository=REPOSITORY)}
    return website.build(pinecall_spec(), mermaid, packages)


@pytest.fixture(scope="module")
def url(site, tmp_path_factory):
    """Each site is in a folder of its host, as on GitHub Pages."""
    root = tmp_path_factory.mktemp("host")
    unanchored = site["assets/site.css"] + "* { overflow-anchor: none }"
    mermaid = site["assets/mermaid.min.js"]
    checksum = f'data-integrity="sha384-{b64encode(sha384(mermaid.encode()).digest()).decode()}"'
    checked = site | {"index.html": site["index.html"].replace('data-integrity=""', checksum)}
    sites = {
        "checked": checked,
        "changed": checked | {"assets/mermaid.min.js": f"{mermaid};"},
        "wire": site,
        "slow": site,
        "slow-unanchored": site | {"assets/site.css": unanchored},
        "no-mermaid": {path: text for path, text in site.items() if "mermaid" not in path},
        "odd": website.build(load_text(ODD_NAMES)),
    }
    for name, files in sites.items():
        for path, text in files.items():
            (root / "sites" / name / path).parent.mkdir(parents=True, exist_ok=True)
            (root / "sites" / name / path).write_text(text, "utf-8")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=root)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/sites/"
        server.shutdown()


@pytest.fixture(scope="module", params=PROGRAMS)
def browser_name(request):
    return request.param


@pytest.fixture(scope="module")
def reader(browser_name):
    with browser(browser_name) as reader:
        yield reader


@pytest.fixture
def page(reader, url):
    """Fails on a script's error, and on a request for anything outside the sites."""
    reader.errors.clear()
    reader.requests.clear()
    yield reader
    # The theme remembers the chosen tab.
    reader.run("localStorage.clear(); sessionStorage.clear()")
    assert not reader.errors
    assert reader.requests
    # Firefox asks for the host's icon by itself, on going back.
    allowed = (url, "data:", urljoin(url, "/favicon.ico"))
    assert [each for each in reader.requests if not each.startswith(allowed)] == []


def pages(site, having=""):
    found = [path for path, text in site.items() if path.endswith("index.html") and having in text]
    return [path.removesuffix("index.html") for path in found]


def drawn(page):
    page.until(lambda: page.all(".diagram") and not page.all(".diagram > pre"))


def test_a_messages_name_finds_that_message_first(page, url):
    messages = pinecall_spec().messages
    page.open(f"{url}wire/tools/")
    for name in {*messages["command"], *messages["event"]}:
        wanted = {f"{way}.{name}" for way in messages if name in messages[way]}
        found = page.search(name)[: len(wanted)]
        assert {each.partition("#")[2] for each in found} == wanted


def test_search_takes_typos_and_plain_words(page, url):
    wanted = {
        "transfer": "line/#command.call.transfer",
        "tranfer": "line/#command.call.transfer",
        "transfer a call": "line/#command.call.transfer",
        "call.endd": "calls/#event.call.ended",
        "hang up": "calls/#command.call.hangup",
        "how do I hang up": "calls/#command.call.hangup",
        "call.hangpu": "calls/#command.call.hangup",
        "call.ine": "line/#event.call.line",
        "tunr.agent": "turns/#event.turn.agent",
        "lifecycle": "#order",
    }
    page.open(f"{url}wire/tools/")
    assert {query: page.search(query)[0].removeprefix(f"{url}wire/") for query in wanted} == wanted


def test_search_finds_names_that_are_no_ordinary_words(page, url):
    page.open(f"{url}odd/")
    for query, anchor in {"$": "-", "to": "to", "step in": "stepin", "転送": "step"}.items():
        assert page.search(query)[0].endswith(f"#command.{anchor}"), query


def test_search_leaves_out_the_source_of_diagrams(page, url, site):
    page.open(f"{url}wire/tools/")
    for word in ("flowchart", "autonumber"):
        assert pages(site, word)
        assert page.search(word) == []


@on_each_screen
def test_a_refusal_code_leads_to_its_entry(page, url, viewport):
    page.open(f"{url}wire/tools/", viewport)
    page.shown(".md-search__button, header [for=__search]").click()
    page.press(f"no_session{Keys.ENTER}")
    heading = page.shown("h2:target", "no_session")
    assert "/refusals/#" in page.driver.current_url
    page.until(lambda: page.on_screen(heading))


@on_each_screen
def test_the_logo_keeps_its_shape_beside_the_link_to_the_repository(page, url, viewport):
    page.open(f"{url}wire/tools/", viewport)
    if viewport is PHONE:
        page.shown("header [for=__drawer]").click()
    part = ".md-nav--primary" if viewport is PHONE else "header"
    logo, link = page.shown(f"{part} .md-logo img"), page.shown(f"{part} a", "Repository")
    page.until(lambda: page.on_screen(logo) and page.on_screen(link))
    box = page.box(logo)
    assert box["width"] == pytest.approx(3 * box["height"], abs=1) and box["height"] >= 20
    assert link.get_attribute("href") == REPOSITORY


def test_on_a_phone_every_cell_is_within_the_screen(page, url, site):
    outside = """return [...document.querySelectorAll("td")].filter(cell => {
        const { left, right } = cell.getBoundingClientRect();
        return left < 0 || right > 390 || cell.scrollWidth > cell.clientWidth + 1;
    }).map(cell => cell.textContent)"""
    page.open(f"{url}wire/tools/", PHONE)
    row = page.shown("tr", "What the tool returned")
    page.run("arguments[0].scrollIntoView({block: 'center'})", row)
    assert all(map(page.on_screen, row.find_elements("tag name", "td")))
    for path in pages(site, "<table"):
        page.driver.get(f"{url}wire/{path}")
        assert page.run(outside) == [], path
        assert page.run("return document.documentElement.scrollWidth") <= 390, path


def test_on_a_phone_the_list_of_sections_closes_on_a_choice(page, url):
    page.open(f"{url}wire/calls/", PHONE)
    page.shown(".md-sidebar-button").click()
    link = page.shown(".md-sidebar--secondary a", "call.hangup")
    uncovered = """const { x, y, width, height } = arguments[0].getBoundingClientRect();
        return arguments[0].contains(document.elementFromPoint(x + width / 2, y + height / 2))"""
    page.until(lambda: page.run(uncovered, link))
    link.click()
    page.until(lambda: not page.run(uncovered, link))
    heading = page.shown("h3:target", "call.hangup")
    page.until(lambda: page.run(uncovered, heading))


def shows_colours(page, light):
    script = """const [selector, style, light] = arguments;
        const colour = getComputedStyle(document.querySelector(selector))[style];
        return colour.match(/[\\d.]+/g).slice(0, 3).every(part => part > 127 === light)"""
    drawn(page)
    page.until(lambda: page.run(script, "body", "backgroundColor", light))
    page.until(lambda: page.run(script, "article p", "color", not light))
    page.until(lambda: page.run(script, ".diagram .flowchart-link", "stroke", not light))


def test_the_page_and_its_diagrams_follow_the_systems_colours(page, url, browser_name):
    page.open(f"{url}wire/")
    shows_colours(page, light=True)
    with browser(browser_name, dark=True) as dark:
        dark.open(f"{url}wire/")
        shows_colours(dark, light=False)
        # Only Chromium's driver can change them under an open page.
        for scheme in ("light", "dark") if browser_name == "chromium" else ():
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            dark.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
            shows_colours(dark, light=scheme == "light")
            dark.driver.refresh()
            shows_colours(dark, light=scheme == "light")


# These browsers make up for content that grows above the reader. Not every browser does.
@pytest.mark.parametrize("path", ["slow/line/", "slow/", "slow-unanchored/"])
def test_a_link_reload_and_back_keep_the_place_below_diagrams(page, url, path):
    def top():
        return page.run(
            "return document.getElementById(arguments[0]).getBoundingClientRect().y", anchor
        )

    def rests_between(low, high):
        """Waits for the heading to get there, and gives the page time to move it away again."""
        drawn(page)
        page.until(lambda: low <= top() <= high)
        time.sleep(0.3)
        assert low <= top() <= high
        return top()

    page.open(url + path)
    anchor = page.all("article h3")[-5].get_attribute("id")
    page.open(f"{url}{path}#{anchor}")
    linked = rests_between(48, 99)
    ActionChains(page.driver).scroll_by_amount(0, -250).perform()
    place = rests_between(linked + 249, linked + 251)
    page.driver.refresh()
    rests_between(place - 2, place + 2)
    page.driver.get(f"{url}wire/refusals/")
    page.driver.back()
    rests_between(place - 2, place + 2)


def test_mermaid_loads_only_for_a_diagram_whose_source_shows_without_it(page, url):
    page.open(f"{url}wire/refusals/")
    assert page.run("return typeof mermaid") == "undefined"
    assert not page.all("script[src*=mermaid]")
    page.open(f"{url}no-mermaid/")
    page.until(lambda: any("mermaid.min.js" in each for each in page.requests))
    page.shown(".diagram", "flowchart")


@pytest.mark.parametrize(("path", "mermaid"), [("checked/", "object"), ("changed/", "undefined")])
def test_mermaid_runs_only_if_its_checksum_fits(page, url, path, mermaid):
    page.open(url + path)
    # A script that is being fetched holds back the page's `load`, which `open` waits for.
    assert page.all("script[src*=mermaid][referrerpolicy=no-referrer]")
    assert page.run("return typeof mermaid") == mermaid
    # Firefox reports the refusal among the scripts' errors.
    page.errors[:] = [each for each in page.errors if "integrity" not in each.text]


def test_a_tab_gives_its_messages_address_and_leads_to_the_client(page, url):
    page.open(f"{url}wire/calls/")
    tabs = "[id='command.call.hangup'] ~ .example"
    tab = page.shown(f"{tabs} label a", "Python")
    page.click(tab)
    assert page.driver.current_url == f"{url}wire/calls/#command.call.hangup"
    assert tab.get_attribute("href") == page.driver.current_url
    page.click(page.shown(f"{tabs} a", "How to get"))
    page.shown("code", "from pinecall_wire.client import Client")


def test_the_copy_button_shows_untouched_and_copies_the_chosen_tab(page, url):
    page.open(f"{url}wire/tools/")
    page.click(page.shown(".tabbed-set label a", "Python"))
    button = page.shown(".tabbed-set .md-code__button")
    assert button.value_of_css_property("opacity") == "1"
    assert button.find_element("xpath", "..").value_of_css_property("opacity") == "1"
    page.click(button)
    page.shown(".md-dialog--active", "Copied")
    page.press("/")
    box = page.shown("dialog input")
    box.send_keys(Keys.CONTROL, "v")
    page.until(lambda: "await " in box.get_attribute("value"))
