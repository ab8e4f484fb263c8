"""How much a classifier loses when one taxon's shares are shuffled among the samples."""

import numpy as np

from core.analyses.state_types.classifiers import Classifier
from core.base.analysis import Context
from core.base.arrays import Floats, Ints
from core.numerics.classification import confusion_matrix, measures

TASK = "Perturbation"
_MOST_SAMPLES = 5000


def perturbation_falls(
    classifier: Classifier, shares: Floats, types: Ints, repeats: int, context: Context
) -> Floats:
    """Return, for each taxon, the mean and standard deviation of the fall in `measures`."""
    some = context.rng.permutation(len(types))[:_MOST_SAMPLES]
    shares, types = shares[some], types[some]
    shuffles = [context.rng.permutation(len(types)) for _ in range(repeats)]
    scores, rescore = classifier.scores(shares), classifier.rescorer(shares)
    predicted, n_types = scores.argmax(axis=1), scores.shape[1]
    unshuffled = measures(confusion_matrix(types, predicted, n_types))

    def falls_of(taxon: int) -> Floats:
        column, falls = shares[:, taxon].copy(), []
        for shuffle in shuffles:
            rows = np.flatnonzero(column[shuffle] != column)  # most only swap a 0 for a 0
            now = predicted.copy()
            now[rows] = rescore(rows, taxon, column[shuffle[rows]]).argmax(axis=1)
            falls.append(unshuffled - measures(confusion_matrix(types, now, n_types)))
        if taxon % 20 == 0:
            context.progress(taxon / shares.shape[1], "Shuffling each taxon")
        return np.array([np.mean(falls, axis=0), np.std(falls, axis=0, ddof=1)], np.float32)

    falls = np.array(context.map(falls_of, range(shares.shape[1])))
    context.progress(1, "Done")
    return falls
