import io
import json
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import taxaloom
from core.io.export import csv_bytes
from core.io.limits import MAX_FILE_BYTES


def test_the_browser_reads_every_real_example_as_the_command_does(visit, shared):
    for example in json.loads((shared / "formats/manifest.json").read_text()):
        visit.load(*(shared / "formats" / file for file in example["files"]))
        known = example["expected"]
        headline = visit.page.locator("#upload-headline")
        expect(headline).to_contain_text(f"{known['n_samples']} samples · {known['n_taxa']:,} taxa")
        expect(headline).to_contain_text(f"{round(known['total'], 3):,}")
        expect(headline).to_contain_text(f"{known.get('samples_with_metadata', '')} with metadata")
        visit.open("Composition")
        expect(visit.page.locator("#overview-composition-figure .bars").first).to_be_visible()
        visit.open("Table")


def test_the_browser_reads_every_pipelines_folder(visit, shared):
    for example in json.loads((shared / "formats/pipelines/manifest.json").read_text()):
        known, page = example["expected"], visit.page
        folder = (shared / "formats/pipelines" / example["files"][0]).parent
        page.locator(".folder-picker:visible input").set_input_files(folder)
        headline = page.locator("#upload-headline")
        expect(headline).to_contain_text(f"{known['n_samples']} samples · ", timeout=visit.patience)
        if "total" in known:
            amounts = rf"· {known['n_taxa']:,} \w+ · (total )?{round(known['total'], 3):,}"
            expect(headline).to_contain_text(re.compile(amounts), timeout=visit.patience)
        else:
            visit.shows(folder.name, ".study-files")
        expect(headline).to_contain_text(f"{known.get('samples_with_metadata', '')} with metadata")


def test_a_dropped_folder_keeps_its_tree_through_a_reload_and_into_the_export(visit, tmp_path):
    page, folder = visit.page, tmp_path / "run"
    (folder / "raw").mkdir(parents=True)
    (folder / "counts.csv").write_text("sample,OTU1,OTU2,OTU3\nA,30,2,0\nB,3,40,0\nC,9,8,1\n")
    (folder / "raw/tree.nwk").write_text("((OTU1:1,OTU3:1):1,OTU2:2);")
    with (folder / "raw/A.fastq").open("wb") as reads:
        reads.truncate(2 * MAX_FILE_BYTES)
    box, browser = page.locator(".file-button.large").bounding_box(), page.context
    drag = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    mouse = browser.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        place = {"x": box["x"] + 200, "y": box["y"] + 15}
        mouse.send("Input.dispatchDragEvent", {"type": step, "data": drag, **place})
    visit.shows("Skipped, as they hold no table: 1")
    visit.reload()
    visit.shows("holds 3 of the 3 taxa")
    (tmp_path / "out.zip").write_bytes(visit.download("for QIIME 2", "after filtering"))
    assert taxaloom.read(tmp_path / "out.zip").tree.newick() == "(OTU1:2.0,OTU2:2.0);\n"


def test_the_potato_study_is_one_click_away(visit, shared, mirror):
    visit.page.get_by_role("button", name="Classes").click()
    visit.shows("Could not download")
    original = shared / "data/potato/original/da_order_count_scabpit.csv"
    mirror[original.name] = original.read_bytes()
    visit.page.get_by_role("button", name="Orders").click()
    visit.shows("214 samples · 189 taxa")
    visit.shows("Aghdam")
    expect(visit.page.locator("#filters-outcome")).to_have_value("response")


def test_filters_and_figures_follow_the_sidebar(visit):
    page = visit.page
    page.get_by_role("button", name="Try an example").click()
    visit.shows("This study is simulated")
    page.select_option("#filters-rank", "Family")
    page.get_by_role("button", name="Advanced").click()
    page.select_option("#filters-where-column", "site")
    visit.pick("filters-where-levels", "north")
    page.keyboard.press("Escape")
    page.select_option("#filters-also-column", "age")
    page.fill("#filters-also-from", "30")
    page.fill("#filters-min_depth", "5000")
    settings = {"rank": "Family", "where": ["site=north", "age>=30"], "min_depth": 5000}
    expected = taxaloom.explore(taxaloom.example(), outcome="status", **settings)
    visit.shows(f"{expected.dataset.size_in_words} remain.")

    visit.open("Depth and prevalence")
    visit.shows(expected.depth_summary)
    visit.open("Diversity")
    visit.shows(expected.diversity_summary("shannon"))
    page.select_option("#overview-index", "simpson")
    visit.shows(expected.diversity_summary("simpson"))
    assert visit.download("Table (CSV)", "Diversity within") == csv_bytes(expected.alpha)
    visit.open("Similarity")
    visit.shows(expected.ordination.summary)
    expect(page.locator("#overview-ordination-figure .scatterlayer .point")).to_have_count(
        len(expected.alpha)
    )
    coordinates = pd.read_csv(io.BytesIO(visit.download("by PCoA", "Similarity")), index_col=0)
    np.testing.assert_allclose(coordinates, expected.ordination.coordinates, atol=1e-9)
    page.select_option("#filters-outcome", "age")
    visit.shows("“age” explains")


def test_a_bad_file_is_explained_and_the_loaded_study_stays(visit, saved, counts):
    visit.load(*saved(counts=counts))
    broken = counts.astype(object)
    broken.iloc[2, 3] = "oops"
    visit.upload(*saved(broken=broken))
    visit.shows("broken.csv: The cell in row “sample-003”, column “Sim-A04” holds “oops”")
    visit.upload(*saved(empty=""), button="more")
    visit.shows("empty.csv: There is nothing in it")
    visit.shows("200 samples · 60 taxa")
    visit.run()
    visit.shows("of the 60 taxa")


def test_an_oversized_file_is_refused_before_it_is_sent(visit, saved, counts):
    visit.page.evaluate("document.querySelector('meta[name=max-file-bytes]').content = 1000")
    visit.upload(*saved(counts=counts))
    visit.shows("counts.csv: The file is larger than")
    expect(visit.page.locator(".welcome")).to_be_visible()


def test_readings_are_corrected_and_ids_repaired_with_one_control_each(
    visit, saved, tables, counts
):
    page = visit.page
    visit.load(*saved(counts=counts))
    page.get_by_label("Layout of counts.csv").select_option("columns")
    visit.shows("60 samples · 200 taxa")
    page.get_by_label("Layout of counts.csv").select_option("rows")
    visit.shows("200 samples · 60 taxa")

    visit.upload(*saved(sheet=tables["metadata"].rename(index=str.upper)), button="more")
    visit.shows("200 ids in sheet.csv would match by ignoring upper and lower case")
    page.get_by_role("button", name="Match them").click()
    visit.shows("200 with metadata")
    page.get_by_label("Role of sheet.csv").select_option("ignore")
    visit.shows("· 0 with metadata")
    page.get_by_label("Scale", exact=True).select_option("other")
    visit.shows("· total ")


def test_an_ambiguous_workbook_is_settled_from_its_message(visit, counts, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as writer:
        counts.to_excel(writer, sheet_name="all")
        counts.iloc[:, :40].to_excel(writer, sheet_name="some")
    visit.upload(path)
    visit.shows("Several sheets could be the abundance table")
    visit.page.get_by_label("Role of book.xlsx [all]").select_option("ignore")
    visit.shows("200 samples · 40 taxa")


def test_negative_controls_and_confounders_are_shown(visit, saved, tables, counts):
    blank = np.arange(200) < 8
    metadata = tables["metadata"].assign(kind=np.where(blank, "blank", "soil"))
    counts[metadata["status"] == "healthy"] *= 3
    visit.load(*saved(counts=counts.assign(Reagent=30 * blank), metadata=metadata))
    visit.shows("Sequencing depth goes with “status”")
    visit.page.get_by_role("button", name="Advanced").click()
    visit.page.select_option("#filters-controls-column", "kind")
    visit.pick("filters-controls-levels", "blank")
    visit.shows("1 taxon more prevalent in the negative controls")
