"""βNTI against picante, on one core each, with the same study and number of shuffles.

python -m benchmarks.assembly [SHUFFLES]; it needs Rscript, with picante, on the PATH.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import taxaloom
from core.analyses.ecology.assembly import phylogenetic_turnover
from core.analyses.warm_up import warm_up
from core.base.analysis import Analysis
from core.base.dataset import Dataset
from core.base.params import Params
from core.runtime.runner import run
from tests.ecology.communities import assembled

SAMPLES, TAXA = 24, 400
RUNNING = {"cache": False, "cores": 1}


def cpu_seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def picante(study: Dataset, shuffles: int) -> tuple[float, pd.DataFrame]:
    with tempfile.TemporaryDirectory() as name:
        folder, script = Path(name), Path(__file__).with_suffix(".R")
        study.to_frame().to_csv(folder / "counts.csv")
        (folder / "tree.nwk").write_text(study.tree.newick())
        seconds = subprocess.check_output(["Rscript", script, folder, str(shuffles)], text=True)
        return float(seconds), pd.read_csv(folder / "picante.csv")


def main(shuffles: int) -> None:
    study = assembled(0, np.linspace(0, 1, SAMPLES), taxa=TAXA, depths=20_000, migrants=100)
    study = study.with_taxa(study.prevalence > 0).bare()
    warm_up()
    alone = Analysis("nti", lambda own, _, on: phylogenetic_turnover(own, shuffles, on), Params)
    ours, (mntd, nti) = cpu_seconds(lambda: run(alone, study, Params(), **RUNNING))
    whole, _ = cpu_seconds(
        lambda: taxaloom.ecology(study, analysis="assembly", randomisations=shuffles, **RUNNING)
    )
    theirs, expected = picante(study, shuffles)
    print(f"{study.size_in_words}, {shuffles} shuffles, in CPU seconds")
    print(f"picante's βNTI: {theirs:.1f}")
    print(f"βNTI: {ours:.3f}, {theirs / ours:,.0f} times as fast")
    print(f"The whole analysis, with Raup–Crick: {whole:.2f}, {theirs / whole:,.0f} times as fast")
    print(f"βMNTD differs by at most {np.abs(mntd - expected['beta_mntd']).max():.1g}")
    print(f"βNTI correlates at {np.corrcoef(nti, expected['beta_nti'])[0, 1]:.4f}")


if __name__ == "__main__":
    main(int(next(iter(sys.argv[1:]), 199)))
