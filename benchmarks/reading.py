"""Reading TwinsUK, and ten times TwinsUK, against a bare `pandas.read_csv`.

python -m benchmarks.reading
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import DATA, fresh_app, in_fresh_process, seconds

_CLICK = """
async () => {
  const start = performance.now();
  await new Promise((done) => Shiny.shinyapp.makeRequest("uploadInit", [[]], done, done));
  return performance.now() - start;
}
"""


def read(table: Path, repeats: int) -> dict[str, float]:
    bare = in_fresh_process("import pandas", f"pandas.read_csv({str(table)!r})", repeats)
    ours = in_fresh_process("import taxaloom", f"taxaloom.read({str(table)!r})", repeats)
    print(
        f"{table.name:<22} {ours['wall']:5.2f} s, {ours['added']:5.0f} MB;  pandas "
        f"{bare['wall']:5.2f} s, {bare['added']:5.0f} MB;  ratio {ours['wall'] / bare['wall']:.2f}",
        flush=True,
    )
    return ours


def watch_a_neighbour(table: Path) -> None:
    """Time another visitor's round trips to the server while a table loads."""
    with fresh_app() as open_page:
        loader, neighbour = open_page(), open_page()
        quiet = [neighbour.page.evaluate(_CLICK) for _ in range(20)]
        start, waits = time.perf_counter(), []
        loader.upload(table)
        while not loader.page.get_by_text("remain.").is_visible():
            assert time.perf_counter() - start < 120
            waits.append(neighbour.page.evaluate(_CLICK))
            time.sleep(0.02)
        print(
            f"{table.name} is shown after {time.perf_counter() - start:.1f} s. A neighbour waits "
            f"{np.percentile(waits, 95):.0f} ms (95th percentile), at most {max(waits):.0f} ms; "
            f"{np.median(quiet):.0f} ms on a quiet server."
        )
        loader.open("Similarity")
        print(f"  Its PCoA takes {seconds(loader.shows, 'The two axes'):.1f} s.", flush=True)


def main() -> None:
    original = DATA / "wide_twinsuk" / "counts.csv.gz"
    twins = pd.read_csv(original, index_col=0).copy()  # one block, which is far quicker to write
    usual = read(original, repeats=5)
    with tempfile.TemporaryDirectory() as folder:
        for name, axis in (("10x-samples.csv.gz", 0), ("10x-taxa.csv.gz", 1)):
            copies = [twins.add_suffix(str(copy), axis=axis) for copy in range(10)]
            table = Path(folder) / name
            pd.concat(copies, axis=axis).to_csv(
                table, compression={"method": "gzip", "compresslevel": 1}
            )
            large = read(table, repeats=5 if axis == 0 else 1)
            growth = {key: large[key] / usual[key] for key in ("wall", "added")}
            print(f"  time × {growth['wall']:.1f}, memory × {growth['added']:.1f}")
        watch_a_neighbour(original)
        watch_a_neighbour(Path(folder) / "10x-samples.csv.gz")


if __name__ == "__main__":
    main()
