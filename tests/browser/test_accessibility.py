from axe_playwright_python.sync_playwright import Axe

from tests.browser.driver import PAGES

EVERY_PAGE = """
  body > .container-fluid > .tab-content > .tab-pane, .subpages > .tab-content > .tab-pane
  { display: block !important; }"""


def serious_faults(visit):
    found = (
        Axe()
        .run(visit.page, options={"preload": False, "resultTypes": ["violations"]})
        .response["violations"]
    )
    return {
        (fault["id"], node["html"][:120])
        for fault in found
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"]
    }


def test_axe_finds_nothing_serious_on_any_page(visit):
    faults = serious_faults(visit)
    visit.page.get_by_role("button", name="Try an example").click()
    visit.shows("remain.")
    for tabs in PAGES:
        visit.open_page(*tabs)
        visit.page.get_by_role("button", name="Advanced").click()
        if tabs[-1] in ("Network", "Predict"):
            visit.run() if tabs[-1] == "Network" else visit.predict()
    visit.open("Report")
    visit.shows("Download report")
    # Each scan reads the whole document, so all the pages are laid out and scanned at once.
    visit.page.add_style_tag(content=EVERY_PAGE)
    visit.settles()
    assert visit.page.locator("[id$=-readiness]:visible").count() == len(PAGES)
    assert faults | serious_faults(visit) == set()
