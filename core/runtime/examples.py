"""Studies to try: one simulated, and published ones that are downloaded on request."""

import os
from dataclasses import dataclass

from core.base.errors import InputError, listing, quote
from core.runtime.home import home_folder
from core.simulate.example import example_tables

SIMULATED = "simulated"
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
}


def example_files(name: str) -> dict[str, bytes]:
    """Return an example's files by name. Downloads are checked against their hash, and kept."""
    if name not in EXAMPLES:
        raise InputError(f"There is no example {quote(name)}. Choose from {listing(EXAMPLES)}.")
    if name == SIMULATED:
        tables = example_tables()
        return {
            f"simulated_{part}.csv": tables[part].to_csv(lineterminator="\n").encode()
            for part in ("counts", "metadata", "taxonomy")
        }
    return dict(_download(path, sha256) for path, sha256 in EXAMPLES[name].downloads.items())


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
