"""Our own numerics and workers against the libraries that could replace them, on one core.

pip install lightgbm shap pyro-ppl
python -m benchmarks.libraries
"""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial

import lightgbm
import numpy as np
import shap
import skbio
import torch
from joblib.externals.loky import ProcessPoolExecutor
from pyro.infer import HMC, MCMC
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from threadpoolctl import threadpool_limits

import taxaloom
from benchmarks.measure import in_fresh_process, seconds, study_files
from core.analyses.prediction.posterior import LEAPFROG_STEPS, Posterior
from core.analyses.prediction.rows import Rows
from core.base.dataset import Dataset
from core.numerics.boosting import boost
from core.numerics.distances import manhattan_rows, principal_coordinates
from core.numerics.diversity import alpha_diversity
from core.numerics.shapley import shap_values
from core.numerics.tree_growth import Growth
from core.numerics.trees import RankedColumns, Trees, bootstrap
from core.runtime.host import Host
from core.runtime.workers import Workers

Race = tuple[str, Callable[[], object], Callable[[], object]]
RNG = np.random.default_rng(0)
STUDIES = {"crc_baxter": "dx", "soil_maize": "Cropping"}


def trees(values: np.ndarray, labels: np.ndarray) -> Iterator[Race]:
    size, width = values.shape
    targets = labels[:, None] * 1.0

    def forest() -> Trees:
        draws, growth = bootstrap(np.arange(size), 100, RNG), Growth(int(width**0.5))
        return Trees.grown(RankedColumns.of(values), targets, draws, growth, RNG)

    def boosted() -> Trees:
        draws, growth = (RNG.random((150, size)) < 0.6) * 1.0, Growth(width // 4, 3, max_depth=3)
        columns = RankedColumns.of(values)
        return boost(columns, targets, draws, np.zeros(1), growth, RNG, logistic=True)

    def light(rounds: int, **settings: object) -> None:
        fixed = {"objective": "binary", "bagging_freq": 1, "num_threads": 1, "verbose": -1}
        lightgbm.train(fixed | settings, lightgbm.Dataset(values, labels), rounds)

    theirs = RandomForestClassifier(100)
    yield "Forest, scikit-learn", forest, partial(theirs.fit, values, labels)
    as_forest = {"boosting": "rf", "feature_fraction_bynode": width**-0.5, "num_leaves": size}
    yield (
        "Forest, LightGBM",
        forest,
        partial(light, 100, bagging_fraction=0.63, min_data_in_leaf=1, **as_forest),
    )
    shallow = {"max_depth": 3, "min_samples_leaf": 3}
    binned = HistGradientBoostingClassifier(max_iter=150, max_features=0.25, **shallow)
    yield "Boosting, scikit-learn", boosted, partial(binned.fit, values, labels)
    yield (
        "Boosting, LightGBM",
        boosted,
        partial(light, 150, bagging_fraction=0.6, feature_fraction=0.25, **shallow),
    )
    explainer = shap.TreeExplainer(theirs)
    yield (
        "TreeSHAP, shap",
        partial(shap_values, forest(), values[:100]),
        partial(explainer.shap_values, values[:100], check_additivity=False),
    )


def sampler(values: np.ndarray, labels: np.ndarray) -> Iterator[Race]:
    """Pyro runs one chain at a time, so it gets a twentieth of the work, and is timed 20 times."""
    logs = np.log(values[:, :40] + 1e-5)
    size = len(labels)
    rows = Rows(
        (logs - logs.mean(0)) / logs.std(0), labels, 2, np.arange(size), np.ones(size, bool)
    )
    alone = Posterior([rows], [16], 1, "cpu")

    def pyro() -> None:
        start = {"all": torch.randn(1, sum(alone.sizes) + len(alone.shapes))}
        for _ in range(20):
            kernel = HMC(
                potential_fn=lambda position: alone.energy(position["all"])[0],
                step_size=0.05,
                num_steps=LEAPFROG_STEPS,
                adapt_step_size=False,
            )
            MCMC(kernel, 4, 2, initial_params=start, disable_progbar=True).run()

    together = Posterior([rows] * 5, [16], 4, "cpu")
    yield "20 chains of HMC, Pyro", partial(together.sampled, 0, 4, 4, lambda _: None), pyro


def ecology(study: Dataset) -> Iterator[Race]:
    counts, shares = study.values.astype(int), study.shares()
    metrics = ("sobs", "chao1", "shannon", "simpson", "inv_simpson")
    yield (
        "Alpha diversity, scikit-bio",
        partial(alpha_diversity, study),
        lambda: [skbio.diversity.alpha_diversity(metric, counts) for metric in metrics],
    )
    distances = np.zeros((len(shares), len(shares)))
    yield (
        "Bray–Curtis, scikit-bio",
        partial(manhattan_rows, shares, 0, len(shares), distances),
        partial(skbio.diversity.beta_diversity, "braycurtis", shares),
    )
    yield (
        "PCoA, scikit-bio",
        partial(principal_coordinates, distances),
        partial(skbio.stats.ordination.pcoa, distances, dimensions=2, warn_neg_eigval=False),
    )


def processes(study: Dataset) -> Iterator[Race]:
    job, loop = partial(np.copy, study.values), asyncio.new_event_loop()
    ours, theirs = Workers(Host()), ProcessPoolExecutor(1)
    yield (
        "A table to a worker and back, loky",
        lambda: loop.run_until_complete(ours.run(job)),
        lambda: theirs.submit(job).result(),
    )
    ours.close()
    theirs.shutdown()


if __name__ == "__main__":
    torch.set_num_threads(1)
    threadpool_limits(1)
    loading = in_fresh_process("import taxaloom", "import skbio", 3)["wall"]
    print(f"Importing scikit-bio adds {loading:.1f} s")
    for folder, outcome in STUDIES.items():
        study = taxaloom.read(*study_files(folder))
        common = study.shares()[:, np.argsort(-study.prevalence)[:1000]]
        labels = (study.metadata[outcome].factorize()[0] == 0).astype(int)
        print(f"{folder}: {study.size_in_words}; the models read the 1,000 commonest")
        for races in (
            trees(common, labels),
            sampler(common, labels),
            ecology(study),
            processes(study),
        ):
            for title, *sides in races:
                own, other = (min(seconds(side) for _ in range(3)) for side in sides)
                print(
                    f"  {title}: {own:.3f} s against {other:.3f} s, {other / own:.1f}×", flush=True
                )
