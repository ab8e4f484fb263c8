"""Reading simulated Kraken reports of 5,000 lines, against `taxpasta merge`.

python -m benchmarks.profiles TAXPASTA

TAXPASTA is that program's path; install it in an environment of its own.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measure import fresh_app, in_fresh_process, seconds

LINES, BRANCHES = 5000, {"P": 20, "C": 3, "O": 3, "F": 3, "G": 5, "S": 6}


def write_reports(folder: Path, count: int) -> list[Path]:
    """Each report lists its own few thousand of 16,200 species, with all their ancestors."""
    nodes, parents = [("R", "root"), ("D", "  Bacteria")], [-1, 0]

    def grow(parent: int, depth: int) -> None:
        for code, branches in list(BRANCHES.items())[depth : depth + 1]:
            for _ in range(branches):
                nodes.append((code, f"{'  ' * (depth + 2)}Simulated {code}{len(nodes)}"))
                parents.append(parent)
                grow(len(nodes) - 1, depth + 1)

    grow(1, 0)
    species = [number for number, (code, _) in enumerate(nodes) if code == "S"]
    rng, files = np.random.default_rng(0), []
    folder.mkdir()
    for sample in range(count):
        own, clade, listed = {}, {}, 1
        for node in rng.permutation(species).tolist():
            own[node] = reads = int(rng.lognormal(3, 2)) + 1
            while node >= 0:
                listed += node not in clade
                clade[node], node = clade.get(node, 0) + reads, parents[node]
            if listed >= LINES:
                break
        lines = [
            f"{50 * clade[n] / clade[0]:6.2f}\t{clade[n]}\t{own.get(n, 0)}\t{nodes[n][0]}\t"
            f"{n + 1}\t{nodes[n][1]}\n"
            for n in sorted(clade)
        ]
        files.append(folder / f"S{sample:04}.kraken2.report.txt")
        first = f" 50.00\t{clade[0]}\t{clade[0]}\tU\t0\tunclassified\n"
        files[-1].write_text(first + "".join(lines))
    return files


def main(taxpasta: str) -> None:
    with tempfile.TemporaryDirectory() as top:
        taken = {}
        for count in (100, 1000):
            files = write_reports(folder := Path(top, str(count)), count)
            work = f"assert taxaloom.read({str(folder)!r}).n_samples == {count}"
            ours = taken[count] = in_fresh_process("import taxaloom", work, 3)
            merge = [taxpasta, "merge", "-p", "kraken2", "-o", f"{top}/merged.tsv", *files]
            theirs = seconds(subprocess.check_output, merge)
            print(
                f"{count} reports: {ours['wall']:.1f} s and {ours['peak']:.0f} MB; with Python's "
                f"start {ours['whole']:.1f} s, against taxpasta's {theirs:.1f} s: "
                f"{theirs / ours['whole']:.1f} times as fast",
                flush=True,
            )
        print(f"Ten times the files: {taken[1000]['wall'] / taken[100]['wall']:.1f} times the time")
        with fresh_app() as open_page:
            visit = open_page()
            visit.patience *= 5
            visit.page.locator(".folder-picker:visible input").set_input_files(folder)
            print(f"In the browser: {seconds(visit.shows, 'remain.'):.1f} s")


if __name__ == "__main__":
    main(sys.argv[1])
