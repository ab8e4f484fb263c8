"""Studies to try: simulated ones, and published ones that are downloaded on request."""

import io
import os
from dataclasses import dataclass

import pandas as pd

from core.analyses.simulation import example_tables, series_tables, state_type_tables
from core.analyses.state_types import PARTS
from core.base.errors import InputError, listing, quote
from core.runtime.home import home_folder

SIMULATED, SIMULATED_TYPES, SIMULATED_SERIES = "simulated", "simulated-types", "simulated-series"
VAGINAL, HICKEY, VALENCIA = "vaginal", "vaginal-hickey", "valencia"
_SIMULATIONS = {
    SIMULATED: (example_tables, ("counts", "metadata", "taxonomy")),
    SIMULATED_TYPES: (state_type_tables, ("counts", "metadata")),
    SIMULATED_SERIES: (series_tables, ("abundance", "metadata")),
}
_STRATABIONN = (
    "KelleyCornejoLabs/Microbiome_Classification/71150f55efc27bd2022510290783fbbbf1bee73e"
    "/data/vaginal"
)
_HOST = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Example:
    """A study's title, its credit, and the SHA-256 of each of its files, by path on the host."""

    title: str
    credit: str
    downloads: dict[str, str]


def _potato(rank: str, plural: str, sha256: str) -> Example:
    folder = "solislemuslab/CMIMN/3ce11ff26803f7ed09f9d693001d5016cdf5ad50/Evaluation/data"
    return Example(
        f"Potato scab study, {plural}",
        "214 soil samples from potato fields; “response” is 1 where the tubers had pitted scab. "
        "Data from Aghdam, Shan, Lankau and Solís-Lemus 2025 (GPL-3).",
        {f"{folder}/{rank}/da_{rank}_count_scabpit.csv": sha256},
    )


EXAMPLES = {
    SIMULATED: Example(
        "Simulated example",
        "This study is simulated: its samples, taxa and disease are not real.",
        {},
    ),
    "potato-phylum": _potato(
        "phylum", "phyla", "2a01f823a3ff1d9a088384cfb631fa9a3f2a69ea2e9fbc4bdf9e8788c9338f75"
    ),
    "potato-class": _potato(
        "class", "classes", "deb24ef128cf730a7f9e40a29cda1538cdf191ce542bf391bbd8bf6b39dbe1fd"
    ),
    "potato-order": _potato(
        "order", "orders", "f95b68345aba4455e8ed05334b076f79233a3b7c38b6a987712195870d99fa8b"
    ),
    SIMULATED_TYPES: Example(
        "Simulated state types",
        "This study is simulated: its samples, taxa and types are not real.",
        {},
    ),
    SIMULATED_SERIES: Example(
        "Simulated time series",
        "This study is simulated: its subjects, taxa and dynamics are not real.",
        {},
    ),
    VAGINAL: Example(
        "Vaginal state types",
        "13,231 vaginal samples with their sub-CST, from France et al. 2020, split by Symons et "
        "al. 2026. Many women gave samples to more than one part, which flatters the scores.",
        {
            f"{_STRATABIONN}/France/formatted_60_{part}.csv": sha256
            for part, sha256 in (
                ("train", "bf41ba27cacec60caa89f7e34a1a48f606412a4587c94680252cf5ec28ded096"),
                ("test", "65770f52335cb98e4326052ef6618cf4a59506684f06c504e21b7a334a1129b7"),
                ("validation", "05e5a73ee3d882de543bf147cfacfe3ed0aa17150bfb2547b129cc8aadbbfcab"),
            )
        },
    ),
    HICKEY: Example(
        "Vaginal samples without types",
        "457 samples from Hickey et al. 2015, as formatted by Symons et al. 2026.",
        {
            f"{_STRATABIONN}/Hickey/hickey_formatted.csv": (
                "0c81f4920dfac0ac00c8b41438d5a7228d9acbe363d51df5fea163a5be9cd4a2"
            )
        },
    ),
    VALENCIA: Example(
        "VALENCIA's centroids",
        "The centroids of 13 vaginal sub-CSTs, from France et al. 2020 (MIT).",
        {
            "ravel-lab/VALENCIA/8559d454387479f7155333693d854961463c3b15/"
            "CST_centroids_012920.csv": (
                "9d18456724e439a1e828ff2dd34dd12e51cc08729ae025aaafabe05390093e96"
            )
        },
    ),
}
STUDIES = {name: example for name, example in EXAMPLES.items() if name != VALENCIA}


def example_files(name: str) -> dict[str, bytes]:
    """Return an example's files by name. Downloads are checked against their hash, and kept."""
    if name not in EXAMPLES:
        raise InputError(f"There is no example {quote(name)}. Choose from {listing(EXAMPLES, 12)}.")
    if name in _SIMULATIONS:
        simulate, parts = _SIMULATIONS[name]
        tables = simulate()
        return {f"{name}_{part}.csv": _csv(tables[part]) for part in parts}
    files = dict(_download(path, sha256) for path, sha256 in EXAMPLES[name].downloads.items())
    if name != VAGINAL:
        return files
    frames = [pd.read_csv(io.BytesIO(content), index_col=0) for content in files.values()]
    stacked = pd.concat(frames, keys=PARTS, names=["part"])
    return {"vaginal.csv": _csv(stacked.copy().reset_index("part"))}


def _csv(table: pd.DataFrame) -> bytes:
    return table.to_csv(lineterminator="\n").encode()


def _download(path: str, sha256: str) -> tuple[str, bytes]:
    import pooch  # slow to import, and seldom needed

    pooch.get_logger().setLevel("WARNING")
    url = f"{os.environ.get('TAXALOOM_EXAMPLES_URL', _HOST).rstrip('/')}/{path}"
    name, folder = path.rpartition("/")[2], home_folder("examples")
    try:
        pooch.retrieve(
            url, f"sha256:{sha256}", name, folder, downloader=pooch.HTTPDownloader(timeout=20)
        )
    except OSError as error:
        raise InputError(
            f"Could not download {name}. Check this machine's internet connection, "
            "or use the simulated example, which works offline."
        ) from error
    except ValueError as error:
        raise InputError(
            f"The download of {name} is not the published file, and was discarded. "
            "Try again, or from another network."
        ) from error
    return name, (folder / name).read_bytes()
