"""Every analysis through the API, the command and the browser, at three sizes."""

import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

import taxaloom
from benchmarks.measure import DATA, api_call, fresh_app, seconds, study_files, whole_command
from tests.browser.driver import CANVAS, Visit

SIZES = ("small", "large", "tenfold")
_DRAWN = "document.querySelector('#{} .main-svg')"


@dataclass(frozen=True)
class Case:
    """An analysis: its kind of study, its page, its module's id, and what shows that it is done."""

    command: str
    function: str
    kind: str
    tabs: tuple[str, ...]
    module: str
    done: str
    columns: dict[str, str] = field(default_factory=dict)


def _ecology(name: str, tab: str, **columns: str) -> Case:
    done = (
        f"{CANVAS}?.nodes().length"
        if name == "modules"
        else f"document.querySelector('#{name}-card0-text')?.innerText"
    )
    return Case(
        f"ecology {name}",
        f"ecology(data, analysis={name!r},",
        "soil",
        ("Ecology", tab),
        name,
        done,
        columns,
    )


CASES = (
    Case(
        "network", "network(data,", "disease", ("Network",), "builder", f"{CANVAS}?.edges().length"
    ),
    Case(
        "select",
        "select(data,",
        "disease",
        ("Key taxa",),
        "select",
        "document.querySelector('#taxa-table td')",
        {"outcome": "outcome"},
    ),
    Case(
        "predict",
        "predict(data,",
        "disease",
        ("Predict",),
        "predict",
        _DRAWN.format("predict-verdict-figure"),
        {"outcome": "outcome"},
    ),
    Case(
        "cst train",
        "train_types(data,",
        "types",
        ("State types",),
        "cst",
        "document.querySelector('#cst-model-scores-rows td')",
        {"label": "outcome"},
    ),
    _ecology("drivers", "Drivers"),
    _ecology("environment", "Environment"),
    _ecology("neutral", "Neutral model"),
    _ecology("predictability", "Predictability"),
    _ecology("modules", "Sensitive modules", treatment="outcome"),
    _ecology("hubs", "Hub taxa", treatment="outcome"),
    _ecology("biomarkers", "Biomarkers", treatments="outcome"),
    Case(
        "dynamics",
        "dynamics(data,",
        "series",
        ("Time series",),
        "dynamics",
        f"{CANVAS}?.nodes().length",
        {"time": "day"},
    ),
)
_STUDIES = {
    "disease": (("potato", "pitted_scab"), ("crc_baxter", "srn")),
    "types": (("simulated-types", "state_type"), ("vaginal", "HC_subCST")),
    "soil": (("soil_maize", "Fertilization"), ("soil_wetland", "Group")),
    "series": (("ts_bucci_cdiff", ""), ("ts_david", "")),
}


def write_study(kind: str, size: str, folder: Path) -> list[str]:
    """Write a study with its outcome first. "tenfold" redraws the small one's reads ten times."""
    name, outcome = _STUDIES[kind][size == "large"]
    files = {
        "potato": [DATA / "potato/order.csv", DATA / "potato/metadata.csv"],
        "vaginal": [DATA / "vaginal/formatted_60_train.csv"],
    }
    data = (
        taxaloom.example(name)
        if name.startswith("simulated")
        else taxaloom.read(*files.get(name) or study_files(name))
    )
    counts = data.to_frame().astype(int)
    metadata = data.metadata.rename(columns={outcome: "outcome"})
    metadata = metadata[sorted(metadata.columns, key=lambda column: column != "outcome")]
    if name == "soil_maize":
        counts = counts[counts.sum().nlargest(200).index]
    if size == "tenfold":
        rng = np.random.default_rng(0)
        rates = np.tile(counts, (10, 1)) * rng.lognormal(
            0, 0.3, (10 * len(counts), counts.shape[1])
        )
        copies = [metadata.add_suffix(f"-{copy}", axis=0) for copy in range(10)]
        metadata = pd.concat(
            own.assign(
                **{c: own[c].astype(str) + f"-{n}" for c in own.filter(["subject", "Plant_ID"])}
            )
            for n, own in enumerate(copies)
        )
        counts = pd.DataFrame(rng.poisson(rates), metadata.index, counts.columns)
    counts.to_csv(folder / "counts.csv")
    metadata.to_csv(folder / "metadata.csv")
    return [str(folder / "counts.csv"), str(folder / "metadata.csv")]


def in_browser(visit: Visit, case: Case) -> tuple[float, float, float]:
    """Return the seconds to open the page, to run, and to run again from the cache."""
    page = visit.page

    def open_page() -> None:
        for tab in case.tabs:
            visit.open(tab)
        page.locator(f"#{case.module}-readiness .small-print").wait_for(timeout=120_000)

    def run() -> None:
        page.click(f"#{case.module}-run")
        page.wait_for_function(case.done, timeout=900_000)

    opening = seconds(open_page)
    first = seconds(run)
    time.sleep(1)
    again = seconds(lambda: visit.run_again(case.module))
    return opening, first, again


def time_doors(wanted: Sequence[str]) -> None:
    """`wanted` may name sizes and commands' last words. By default, all are timed."""
    sizes = [size for size in SIZES if size in wanted] or SIZES
    cases = [case for case in CASES if case.command.split()[-1] in wanted] or CASES
    print(
        "| Analysis | Study | API | Command | Browser | Of its allowance | Again | Opening | "
        "Peak MB |"
    )
    for kind in dict.fromkeys(case.kind for case in cases):
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder, fresh_app() as open_page:
                files = write_study(kind, size, Path(folder))
                visit = open_page()
                upload = seconds(visit.load, *files)
                shape = " × ".join(f"{n:,}" for n in taxaloom.read(files[0]).values.shape)
                for case in (case for case in cases if case.kind == kind):
                    opening, browser, again = in_browser(visit, case)
                    api = api_call(
                        files, f"taxaloom.{case.function} cache=False, **{case.columns})", 1
                    )["wall"]
                    flags = [
                        f"--{name.removesuffix('s')}={value}"
                        for name, value in case.columns.items()
                    ]
                    command = whole_command([*case.command.split(), *files, *flags], 1)
                    print(
                        f"| `{case.command}` | {shape} | {api:.1f} | {command['whole']:.1f} | "
                        f"{browser:.1f} | {browser / (1.5 * api + 2):.0%} | {again:.1f} | "
                        f"{opening:.1f} | {command['peak']:.0f} |",
                        flush=True,
                    )
                report = seconds(
                    lambda v=visit: (v.open("Report"), v.press_to_download("Download report"))
                )
                print(f"  {shape}: upload {upload:.1f} s, report {report:.1f} s", flush=True)
