"""The four published methods, against the R engines of two of them.

python -m benchmarks.networks RSCRIPT

With no argument, it compares the presets, and times the robustness study and SparCC.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from benchmarks.measure import DATA, api_call, fresh_app, seconds, whole_command

POTATO = DATA / "potato" / "order.csv"
_METHODS = """
from core.analyses.networks.methods import DEFAULT_METHODS, METHODS
from core.runtime.runner import run
for name in DEFAULT_METHODS:
    run(METHODS[name], data, METHODS[name].params(), cache=False)
"""
_API = "taxaloom.network(data, preset='published', cache=False)"


def originals(rscript: str, table: Path) -> float:
    """Return the CPU seconds that R takes for glasso and SPRING."""
    script = Path(__file__).with_name("originals.R")
    lines = subprocess.check_output([rscript, script, table], text=True).splitlines()
    for name, taken, edges in map(str.split, lines):
        print(f"R {name}: {float(taken):.1f} CPU s, {edges} edges")
    return sum(float(line.split()[1]) for line in lines)


def ours(table: Path, baseline: float, repeats: int) -> None:
    def show(name: str, wall: float, more: str = "") -> None:
        print(f"  {name:<22} {wall:6.2f} s  {baseline / wall:5.0f}× {more}", flush=True)

    for name, work in (("four methods", _METHODS), ("API, with consensus", _API)):
        found = api_call([str(table)], work, repeats)
        show(name, found["wall"], f"({found['cpu']:.2f} CPU s)")
    found = whole_command(["network", str(table), "--preset", "published"], repeats)
    show("whole command", found["whole"], f"(peak {found['peak']:.0f} MB)")
    with fresh_app() as open_page:
        visit = open_page()
        visit.load(table)
        visit.open("Network")
        visit.page.select_option("#builder-preset", "published")
        visit.page.wait_for_timeout(1000)
        show("browser, Run to drawn", seconds(visit.run))
        visit.page.wait_for_timeout(2000)
        edges = visit.drawn("cy.edges().length")
        visit.slide("ArrowRight")
        moved = seconds(visit.redraws, edges)
        print(f"  {'moving the slider':<22} {moved:6.2f} s")


@contextmanager
def thousand_taxa() -> Iterator[Path]:
    twins = pd.read_csv(DATA / "wide_twinsuk" / "counts.csv.gz", index_col=0)
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "twins.csv"
        twins[(twins > 0).sum().nlargest(1000).index].to_csv(table)
        yield table


def against_r(rscript: str) -> None:
    baseline = originals(rscript, POTATO)
    print("Potato orders, 214 × 189; ratios are to R's time above")
    ours(POTATO, baseline, repeats=5)
    with thousand_taxa() as table:
        print("TwinsUK, 1,017 × 1,000; ratios are still to R's time for 189 taxa")
        ours(table, baseline, repeats=1)


def presets() -> None:
    def show(title: str, table: Path, work: str, repeats: int) -> float:
        found = api_call([str(table)], work, repeats)
        print(f"{title}: {found['wall']:.2f} s, {found['cpu']:.2f} CPU s, {found['peak']:.0f} MB")
        return found["wall"]

    with thousand_taxa() as twins:
        for title, table, repeats in (("Potato orders", POTATO, 5), ("TwinsUK", twins, 1)):
            published = show(f"{title}, published", table, _API, repeats)
            work = _API.replace("published", "recommended")
            print(f"  ratio {show(f'{title}, recommended', table, work, repeats) / published:.2f}")
        show(
            "SparCC on 1,000 taxa",
            twins,
            _METHODS.replace("in DEFAULT_METHODS", "in ['sparcc']"),
            3,
        )
    show("Robustness study, published", POTATO, _API.replace("data,", "data, stability=50,"), 1)


if __name__ == "__main__":
    against_r(sys.argv[1]) if sys.argv[1:] else presets()
