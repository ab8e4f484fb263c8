"""Three-term PERMANOVA of 1,500 samples against vegan's adonis2, each on one core.

python -m benchmarks.permanova

It needs Rscript, with vegan. Our time is that of all of `explore`, which also makes the PCoA, the
pairwise tests and the tests of dispersion. The samples are taken as independent, as vegan does.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import taxaloom
from benchmarks.measure import DATA

TERMS = ["diagnosis", "antibiotics", "reads"]

if __name__ == "__main__":
    whole = taxaloom.read(DATA / "ibd_hmp2")
    usable = ~whole.to_frame().duplicated() & (whole.totals[:, 0] > 0)
    study = whole.with_samples(np.flatnonzero(usable)[:1500])
    plain = {"subject": "none", "adjust": "none", "thinning": "none", "cores": 1, "cache": False}
    taxaloom.explore(taxaloom.example(), outcome="status", **plain)  # load the kernels
    start = time.perf_counter()
    test = taxaloom.explore(study, outcome=TERMS[0], terms=TERMS[1:], **plain).ordination.permanova
    ours = time.perf_counter() - start
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("shares.csv", "metadata.csv")]
        study.to_frame().div(study.totals[:, 0], axis=0).to_csv(files[0])
        study.metadata[TERMS].to_csv(files[1])
        command = ["Rscript", Path(__file__).with_suffix(".R"), *files]
        one_core = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        theirs, *f = map(float, subprocess.check_output(command, env=one_core, text=True).split())
    print(f"{test.samples:,} samples: {ours:.2f} s against {theirs:.0f} s, {theirs / ours:.0f}×")
    print("F:", test.terms["f"].round(5).tolist(), "against", f)
