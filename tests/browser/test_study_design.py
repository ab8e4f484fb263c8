from playwright.sync_api import expect

import taxaloom
from tests.browser.driver import CANVAS

DIAMONDS = "cy.nodes('[shape = \"diamond\"]').map(node => node.data('label'))"


def test_from_repeated_visits_to_a_network_through_changing_the_design(visit, shared):
    page, files = visit.page, sorted((shared / "data/ibd_hmp2").iterdir(), reverse=True)
    visit.load(*files)
    visit.shows("subjects, by the column “participant_id”", "#design-found")
    visit.shows("“dysbiosis_state” seems to be computed", "#design-found")
    page.select_option("#design-subject", "none")
    visit.shows("Samples are taken to be independent.", "#design-found")
    visit.open_page("Network")
    expect(page.locator("#builder-readiness")).not_to_contain_text("repeated samples")

    page.get_by_role("button", name="Change the study design").click()
    page.select_option("#design-subject", "")
    visit.pick("design-adjust", "antibiotics")
    visit.shows("“antibiotics” is allowed for, as you chose.", "#design-found")
    page.wait_for_timeout(400)  # the page sends its controls when it has been still a moment
    page.reload()
    visit.shows("“antibiotics” is allowed for, as you chose.", "#design-found")
    visit.open("Network")
    visit.shows("subjects and for “antibiotics”", "#builder-readiness")
    visit.run()
    expected = taxaloom.network(*files, adjust="antibiotics")
    visit.shows(expected.summary)
    visit.draws_edges(len(expected.reported_pairs))
    assert visit.drawn(DIAMONDS) == ["antibiotics"]
    visit.pick("viewer-search", "antibiotics")
    visit.shows(f"Moves {expected.factors['reported'].sum()} taxa directly", ".details:visible")
    assert visit.download("Taxa moved").startswith(b"column,taxon,sign,reported")
    page.get_by_label("Show factors").uncheck()
    page.wait_for_function(f"(cy => !{DIAMONDS}.length)({CANVAS})")

    page.get_by_label("Ignore the design").check()
    visit.shows("This picture ignores the study's design")
    blind = taxaloom.network(*files, adjust="none", subject="none").at(
        1, expected.cut.min_probability
    )
    visit.draws_edges(len(blind.reported_pairs))
    real = set(expected.network.codes)
    code = next(code for code in blind.network.codes if code not in real)
    first, second = divmod(int(code), expected.dataset.n_taxa)
    visit.drawn(f"void cy.getElementById('{first}-{second}').emit('tap')")
    visit.shows(expected.vote.factors.explanation(first, second), ".details:visible")
    page.get_by_label("Ignore the design").uncheck()
    visit.draws_edges(len(expected.reported_pairs))


def test_an_outcome_that_is_the_batch_is_refused_before_the_run(visit, saved, tables):
    metadata = tables["metadata"][["status"]]
    metadata["batch"] = metadata["status"].map({"healthy": "B1", "diseased": "B2"})
    visit.load(*saved(counts=tables["counts"], metadata=metadata))
    visit.shows("“status” cannot be told apart from “batch”", "#overview-notices")
    for tab, module in (("Key taxa", "select"), ("Predict", "predict")):
        visit.open(tab)
        visit.shows("“B1” has 0 of “diseased”, 100 of “healthy”", f"#{module}-readiness")
        expect(visit.page.locator(f"#{module}-run")).to_be_disabled()
