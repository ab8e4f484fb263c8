from playwright.sync_api import expect

import taxaloom
from core.analyses.simulation.state_types import state_type_tables
from core.analyses.state_types.model_file import model_bytes
from core.io.export import csv_bytes


def test_train_explain_download_upload_and_classify(visit, training, saved, tmp_path):
    page = visit.page
    visit.open("State types")
    page.get_by_role("button", name="Simulated", exact=True).click()
    visit.shows("keeping each “subject” in one part")
    visit.train()
    visit.shows(training.summary)
    page.select_option("#cst-model-minus", "forest")
    visit.shows("right than the random forest")

    visit.open("Why")
    boundary = page.locator("#cst-model-boundary-figure")
    expect(boundary.locator(".hm image")).to_have_count(1)
    expect(boundary.locator(".point")).to_have_count(len(training.model.reference.types))
    page.select_option("#cst-model-up", label="Simulated taxon 17")
    expect(boundary).to_contain_text("Share of Simulated taxon 17")
    page.select_option("#cst-model-kind", "C")
    visit.shows("when one shuffles “Simulated taxon 03”")
    expect(page.locator("#cst-model-perturbation-figure .errorbar")).to_have_count(15)

    visit.open("Accuracy")
    file = tmp_path / "model.taxaloom"
    file.write_bytes(visit.download("Model (TaxaLoom)", "Accuracy"))
    assert taxaloom.load_model(file).scores.equals(training.model.scores)

    page.goto(page.url.partition("?")[0])
    visit.open("State types")
    page.set_input_files("#cst-model_file", file)
    visit.shows("Upload an abundance table")
    (new,) = saved(new=state_type_tables(n_subjects=20, seed=3)["counts"])
    page.set_input_files("#cst-new-files", new)
    expected = taxaloom.classify(new, model=file, ambiguous_below=0.95)
    page.fill("#cst-new-ambiguous_below", "0.95")
    visit.shows(expected.summary)
    expect(page.locator("#cst-new-overlay-figure")).to_contain_text("New samples")
    assert visit.download("Types and", "Each sample's type") == csv_bytes(expected.assignments)

    file.write_bytes(model_bytes(training.model)[:-9])
    page.set_input_files("#cst-model_file", file)
    visit.shows("damaged or cut short")
    visit.shows(expected.summary)


def test_k_means_then_a_corrected_mapping_and_retraining(visit, saved):
    page, tag = visit.page, "<img src=x class=leak>"
    counts = state_type_tables(n_subjects=40)["counts"].add_prefix(tag)
    other = counts.iloc[:, :30].rename(columns={f"{tag}Simulated taxon 01": "Mystery"})
    study, new = saved(study=counts, new=other)
    visit.load(study)
    visit.train()
    visit.shows("the mean silhouette is")
    expect(page.locator("#cst-model-confusion-figure")).to_contain_text(tag)
    visit.open("Classify")
    visit.shows("so they are no test of it")
    page.set_input_files("#cst-new-files", new)
    visit.shows("29 of the study's 30 taxa match")
    visit.shows("most reads unmatched")
    page.locator("#cst-new-mapping").get_by_text("Mystery").click()
    expect(page.locator(".mapping-editor .item")).to_have_text("(none)")
    page.locator("#cst-new-target-selectized").press("Backspace")
    visit.pick("cst-new-target", "taxon 01")
    page.click("#cst-new-apply")
    visit.shows("30 of the study's 30 taxa match")
    page.set_input_files("#cst-new-files", saved(later=other.iloc[1:]))
    visit.shows("29 of the study's 30 taxa match")
    page.set_input_files("#cst-new-files", new)
    visit.shows("30 of the study's 30 taxa match")
    page.get_by_role("button", name="Retrain on the 30 taxa in common").click()
    expect(page.locator("#cst-model option:checked")).to_contain_text("on common", timeout=60_000)
    visit.shows("29 of the study's 30 taxa match")
    expect(page.locator("img.leak")).to_have_count(0)


def test_valencia_is_one_click_and_a_failed_download_is_shown(visit, mirror, shared):
    visit.open("State types")
    visit.page.get_by_role("button", name="Vaginal (download)").click()
    visit.shows("Could not download")
    for name in ("CST_centroids_012920.csv", "hickey_formatted.csv"):
        mirror[name] = (shared / "data/vaginal" / name).read_bytes()
    visit.open("State types")
    visit.page.click("#cst-valencia")
    visit.page.click("#cst-new-hickey")
    visit.shows("of 457 samples got a type")
    expect(visit.page.get_by_role("tab", name="Why")).to_be_hidden()
    assert b"subCST,score,CST\n" in visit.download("Types and", "Each sample's type")
