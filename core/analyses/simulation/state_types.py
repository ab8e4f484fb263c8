"""A simulated study of community state types, with repeated visits."""

import numpy as np
import pandas as pd

_TYPES = ("A", "B", "C", "D", "mixed")
_SHARE_OF_SUBJECTS = (0.3, 0.25, 0.15, 0.1, 0.2)
_TAXA, _VISITS = 40, 4


def state_type_tables(n_subjects: int = 200, seed: int = 0) -> dict[str, pd.DataFrame]:
    """Return the tables `counts` and `metadata`.

    One taxon dominates each of four types, and a dozen share the fifth. Log abundances scatter
    about the type's, by subject and by visit. At one visit in five, the type is drawn afresh.
    """
    rng = np.random.default_rng(seed)
    centres = np.tile(np.linspace(0, -3.5, _TAXA), (len(_TYPES), 1))
    centres[np.arange(4), np.arange(4)] += 3.6
    centres[-1, 4:16] += 1.8
    subjects = np.repeat(np.arange(n_subjects), _VISITS)
    usual, other = rng.choice(len(_TYPES), (2, len(subjects)), p=_SHARE_OF_SUBJECTS)
    types = np.where(rng.random(len(subjects)) < 0.2, other, usual[subjects])
    logs = centres[types] + rng.normal(0, 0.6, (n_subjects, _TAXA))[subjects]
    shares = np.exp(logs + rng.normal(0, 0.8, logs.shape))
    shares /= shares.sum(axis=1, keepdims=True)
    counts = rng.multinomial(rng.lognormal(8.5, 0.5, len(subjects)).astype(int), shares)
    samples = pd.Index([f"sample-{n:04d}" for n in range(1, len(subjects) + 1)], name="sample_id")
    metadata = {
        "state_type": np.take(_TYPES, types),
        "subject": [f"subject-{n + 1:03d}" for n in subjects],
    }
    taxa = [f"Simulated taxon {n:02d}" for n in range(1, _TAXA + 1)]
    return {
        "counts": pd.DataFrame(counts, samples, taxa),
        "metadata": pd.DataFrame(metadata, samples),
    }
