from playwright.sync_api import expect

import taxaloom
from core.io.export import csv_bytes
from taxaloom.cli import main


def test_simulating_without_data_and_then_like_my_table(visit, saved, counts, tmp_path):
    page = visit.page
    visit.open("Simulate")
    page.select_option("#simulate-topology", "hub")
    page.fill("#simulate-samples", "60")
    visit.shows("Simulates 60 samples of 100 taxa")
    visit.simulate()
    expected = taxaloom.simulate(topology="hub", samples=60, evaluate=True)
    visit.shows(expected.summary)
    visit.shows("With 240, it was")
    expect(page.locator("#simulate-verdicts-figure .legendtext")).to_have_count(3)
    assert visit.download("Scores", "True and found") == csv_bytes(expected.recovery.scores)

    visit.open("Data")
    (mine,) = saved(mine=counts[:80])
    visit.load(mine)
    visit.open("Simulate")
    page.fill("#simulate-samples", "")
    visit.shows("Simulates 80 samples of 60 taxa")
    page.click("#simulate-run")
    visit.shows("With 80 samples")
    assert main(["simulate", "--like", str(mine), "--topology", "hub", "--out", str(tmp_path)]) == 0
    for label, name in (("Simulated counts", "counts.csv"), ("True edges", "edges.csv")):
        assert visit.download(label, "True and found") == (tmp_path / name).read_bytes()
