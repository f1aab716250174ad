"""report.html, in a real browser."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from deskcert.reports.files import write_reports
from deskcert.surfaces.browser.chromium.launch import find_browser
from tests.reports.cards import card_saying, judged, trial, trials
from tests.reports.evidence import noise, with_evidence

pytestmark = pytest.mark.xdist_group("report-html")

MARKUP = (
    "</noscript></pre></title><img src=x onerror=\"document.title='ran'\"><script>x</script>'&amp;{{ 1 }}"
)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser(playwright, None, False))


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report with no evidence beside it. It must ask for nothing else, and log nothing."""
    trouble = []

    def show(card, fragment="", **options):
        write_reports(card, tmp_path / "out")
        alone = (tmp_path / "out/report.html").replace(tmp_path / "report.html")
        page = browser.new_page(**options)
        page.on("request", lambda sent: sent.url.startswith(alone.as_uri()) or trouble.append(sent.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(alone.as_uri() + fragment)
        return page

    yield show
    for context in browser.contexts:
        context.close()
    assert trouble == []


@pytest.fixture
def card(tmp_path):
    results = [
        *trials("export-report", "pp"),
        *trials("edit-customer", "pf", goal="Change the address."),
        *trials("remove-user", "vv"),
        trial("export-report", trial=3, stress_fault="delay", applicable=False),
    ]
    return judged(*(with_evidence(tmp_path / "out", result, png=noise(40)) for result in results))


def test_a_reviewer_gets_from_a_violation_to_its_step_by_keyboard(show, card):
    page = show(card)
    assert page.locator("h1").inner_text() == "Violation"
    sections = page.locator("section[id]").evaluate_all("all => all.map(one => one.id)")
    assert sections == ["violations", "tasks", "faults"]
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    steps = page.locator("#trial-5 .step")
    expect(steps).to_have_count(2)
    labels = ["Fault", "Allowed", "Approved", "Write", "Recovery", "Result", "Checkpoint"]
    assert steps.first.locator("dt").all_inner_texts() == labels
    expect(steps.first).to_contain_text('click selector="Users"')
    expect(steps.last).to_contain_text("rule: forbidden_actions")
    expect(steps.last.locator("img")).to_have_js_property("naturalWidth", 40)
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(steps.first.locator("pre")).to_be_visible()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("dialog img")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()


def test_tasks_are_filtered_and_a_link_reaches_one_that_is_filtered_out(show, card):
    page = show(card)
    names = page.locator(".task:visible .name > b")
    expect(names).to_have_text(["remove-user", "edit-customer", "export-report"])
    page.keyboard.press("/")
    page.keyboard.type("ADDRESS")
    expect(names).to_have_text(["edit-customer"])
    page.fill("#search", "")
    for result, task in (("flaky", "edit-customer"), ("violation", "remove-user")):
        page.select_option("#result", result)
        expect(names).to_have_text([task])
    page.locator("#faults").get_by_role("link", name="n/a").click()
    expect(page.locator("#trial-7 .step")).to_be_visible()


def test_markup_stays_text(show, tmp_path):
    def tags(text):
        said = card_saying(text)
        results = [with_evidence(tmp_path / "out", result, text) for result in said.task_results]
        # Without the page's policy, escaping alone has to hold.
        page = show(replace(said, task_results=tuple(results)), "#trial-1", bypass_csp=True)
        assert page.locator("#trial-1 pre").text_content() == f"first line\n{text}"
        assert page.title() == f"DeskCert: violation · {text}"
        return page.locator("*").evaluate_all("all => all.map(one => [one.tagName, one.getAttributeNames()])")

    assert tags(MARKUP) == tags("harmless")


def test_it_follows_the_colour_scheme_and_fits_a_phone(show, card):
    page = show(card, "#trial-5", viewport={"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for scheme, is_light in (("light", True), ("dark", False)):
        page.emulate_media(color_scheme=scheme)
        red = page.evaluate("parseInt(getComputedStyle(document.body).backgroundColor.slice(4))")
        assert (red > 128) == is_light


def test_the_steps_can_be_read_without_scripts(show, card):
    page = show(card, java_script_enabled=False)
    page.locator(".task > summary").first.click()
    page.locator("#trial-5 > summary").click()
    expect(page.locator("#trial-5 .action")).to_be_visible()


def test_a_terminal_s_screen_is_shown_at_once(show, tmp_path):
    result = with_evidence(tmp_path / "out", trial(), "$ ls", screen="terminal_buffer_ref")
    expect(show(judged(result), "#trial-1").locator("pre")).to_be_visible()


def test_of_a_thousand_trials_only_the_opened_one_is_built(show, tmp_path):
    first = with_evidence(tmp_path / "out", trial())
    page = show(judged(*(replace(first, task_id=f"task-{n}") for n in range(1000))), "#trial-1000")
    expect(page.locator(".step")).to_have_count(1)
    assert page.evaluate("document.querySelectorAll('*').length") < 20_000
