"""Pinecall's site as a reader meets it in Chromium, served on loopback with no other host."""

import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from support.chromium import OFFLINE, PROGRAM, needs_chromium
from support.node import MODULES, needs
from support.specs import pinecall_spec
from wiresmith.targets.docs import website
from wiresmith.targets.target import Package

pytestmark = [pytest.mark.slow, needs_chromium, needs("mermaid")]
expect.set_options(timeout=30_000)

DESKTOP = {"width": 1440, "height": 900}
PHONE = {"width": 390, "height": 844}
REPOSITORY = "https://example.com/acme/notes"
# `reader` fails on a request for the image inside it, which is outside the site's folder.
LOGO = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 10">
<rect width="30" height="10" fill="red"/><image href="/outside.png"/></svg>"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    logo = tmp_path_factory.mktemp("project") / "logo.svg"
    logo.write_text(LOGO)
    mermaid = (MODULES / "mermaid" / "dist" / "mermaid.min.js").read_text("utf-8")
    return website.build(pinecall_spec(), mermaid, Package(logo=logo, repository=REPOSITORY))


@pytest.fixture(scope="module")
def url(site, tmp_path_factory):
    """In a folder of its host, as on GitHub Pages."""
    root = tmp_path_factory.mktemp("host")
    for path, text in site.items():
        (root / "wire" / path).parent.mkdir(parents=True, exist_ok=True)
        (root / "wire" / path).write_text(text, "utf-8")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=root)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/wire/"
        server.shutdown()


@pytest.fixture(scope="module")
def reader(url):
    @contextmanager
    def reader(path="", viewport=DESKTOP, **options):
        with browser.new_context(base_url=url, viewport=viewport, **options) as context:
            page, errors, asked = context.new_page(), [], []
            page.on("pageerror", lambda error: errors.append(error))
            page.on("request", lambda request: asked.append(request.url))
            page.goto(f"./{path}")
            yield page
        assert not errors
        assert [each for each in asked if not each.startswith(url)] == []

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=PROGRAM, args=OFFLINE)
        yield reader
        browser.close()


def pages(site, having=""):
    found = [path for path, text in site.items() if path.endswith("index.html") and having in text]
    return [path.removesuffix("index.html") for path in found]


def drawn(page):
    expect(page.locator(".diagram").first).to_be_attached()
    expect(page.locator(".diagram > pre")).to_have_count(0)


def search(page, query):
    """The results' addresses, best first."""
    box = page.get_by_role("searchbox")
    if not box.is_visible():
        page.keyboard.press("/")
        box.fill("a")
        expect(page.locator("dialog [role=status]")).to_contain_text("results")
    box.fill(query)
    return page.eval_on_selector_all("dialog a", "links => links.map(link => link.href)")


def test_a_messages_name_finds_that_message_first(reader):
    messages = pinecall_spec().messages
    with reader("tools/") as page:
        for name in {*messages["command"], *messages["event"]}:
            wanted = {f"{way}.{name}" for way in messages if name in messages[way]}
            found = search(page, name)[: len(wanted)]
            assert {each.partition("#")[2] for each in found} == wanted


def test_search_finds_a_word_of_a_name_and_no_diagram_source(reader, site):
    with reader("tools/") as page:
        assert any(each.endswith("#command.call.transfer") for each in search(page, "transfer")[:3])
        for word in ("flowchart", "sequenceDiagram"):
            assert pages(site, word)
            assert search(page, word) == []


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_refusal_code_leads_to_its_entry(reader, viewport):
    with reader("tools/", viewport) as page:
        page.locator(".md-search__button:visible, header [for=__search]:visible").click()
        page.keyboard.type("no_session\n")
        page.wait_for_url("**/refusals/#*")
        expect(page.locator("h2:target, h3:target")).to_contain_text("no_session")
        expect(page.locator(":target")).to_be_in_viewport()


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_logo_keeps_its_shape_beside_the_link_to_the_repository(reader, viewport):
    with reader("tools/", viewport) as page:
        if viewport is PHONE:
            page.click("header [for=__drawer]")
        part = page.locator(".md-nav--primary" if viewport is PHONE else "header")
        logo, link = part.locator(".md-logo img"), part.get_by_role("link", name="Repository")
        expect(logo).to_be_in_viewport()
        box = logo.bounding_box()
        assert box["width"] == pytest.approx(3 * box["height"], abs=1) and box["height"] >= 20
        expect(link).to_be_in_viewport()
        expect(link).to_have_attribute("href", REPOSITORY)


def test_on_a_phone_every_cell_is_within_the_screen(reader, site):
    outside = """cells => cells.filter(cell => {
        const { left, right } = cell.getBoundingClientRect();
        return left < 0 || right > 390 || cell.scrollWidth > cell.clientWidth + 1;
    }).map(cell => cell.textContent)"""
    with reader("tools/", PHONE) as page:
        row = page.locator("tr", has_text="What the tool returned").first
        row.scroll_into_view_if_needed()
        for cell in (row.locator("td").first, row.locator("td").last):
            expect(cell).to_be_in_viewport(ratio=0.99)
        for path in pages(site, "<table"):
            page.goto(f"./{path}")
            assert page.eval_on_selector_all("td", outside) == [], path
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, path


def test_the_page_and_its_diagrams_follow_the_systems_colours(reader):
    def shows(selector, style, light):
        script = """([selector, style, light]) => {
            const colour = getComputedStyle(document.querySelector(selector))[style];
            return colour.match(/[\\d.]+/g).slice(0, 3).every(part => part > 127 === light);
        }"""
        page.wait_for_function(script, arg=[selector, style, light])

    with reader(color_scheme="dark") as page:
        drawn(page)
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            shows("body", "backgroundColor", light=scheme == "light")
            shows("article p", "color", light=scheme == "dark")
            shows(".diagram .flowchart-link", "stroke", light=scheme == "dark")
        page.emulate_media(color_scheme="dark")
        page.goto("./refusals/")
        shows("body", "backgroundColor", light=False)


# Chromium makes up for content that grows above the reader. Not every browser does.
@pytest.mark.parametrize(("path", "anchoring"), [("line/", "auto"), ("", "auto"), ("", "none")])
def test_a_link_reload_and_back_keep_the_place_below_diagrams(reader, site, path, anchoring):
    def rests_between(low, high):
        """Waits for the heading to get there, and gives the page time to move it away again."""
        drawn(page)
        script = """([id, low, high]) => {
            const { top } = document.getElementById(id).getBoundingClientRect();
            return low <= top && top <= high;
        }"""
        page.wait_for_function(script, arg=[anchor, low, high])
        page.wait_for_timeout(300)
        top = heading.bounding_box()["y"]
        assert low <= top <= high
        return top

    def late(route):
        page.wait_for_timeout(500)
        route.continue_()

    with reader(path) as page:
        heading = page.locator("article h3").nth(-5)
        anchor = heading.get_attribute("id")
        css = site["assets/site.css"] + f"* {{ overflow-anchor: {anchoring} }}"
        page.route("**/site.css", lambda route: route.fulfill(body=css, content_type="text/css"))
        page.route("**/mermaid.min.js", late)
        page.goto("about:blank")
        page.goto(f"./{path}#{anchor}")
        linked = rests_between(48, 99)
        page.mouse.move(700, 400)
        page.mouse.wheel(0, -250)
        place = rests_between(linked + 249, linked + 251)
        page.reload()
        rests_between(place - 2, place + 2)
        page.goto("./refusals/")
        page.go_back()
        rests_between(place - 2, place + 2)


def test_mermaid_loads_only_for_a_diagram_whose_source_shows_without_it(reader, site):
    with reader("refusals/") as page:
        assert page.evaluate("typeof mermaid") == "undefined"
        assert page.locator("script[src*=mermaid]").count() == 0
        page.route("**/mermaid.min.js", lambda route: route.abort())
        with page.expect_event("requestfailed"):
            page.goto("./")
        expect(page.locator(".diagram").first).to_contain_text("flowchart")


def test_the_copy_button_shows_untouched_and_copies_the_chosen_tab(reader):
    with reader("tools/", permissions=["clipboard-read", "clipboard-write"]) as page:
        tabs = page.locator(".tabbed-set").first
        tabs.locator("label", has_text="Python").click()
        button = tabs.locator(".md-code__button:visible").first
        expect(button).to_have_css("opacity", "1")
        expect(button.locator("..")).to_have_css("opacity", "1")
        button.click()
        # The copy is asynchronous.
        deadline = time.monotonic() + 30
        while "await " not in (copied := page.evaluate("navigator.clipboard.readText()")):
            assert time.monotonic() < deadline, copied
