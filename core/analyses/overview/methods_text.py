"""The paragraph for a paper's methods, written from the settings that were really used."""

from core.analyses.overview.alpha_tests import JACKKNIFE
from core.analyses.overview.overview import Overview
from core.base.errors import listing, quote
from core.reporting.methods_text import table_sentence, thinning_sentence
from core.study.distances import DISTANCE_TITLES

_DISTANCE_SOURCES = {
    "bray-curtis": "between the samples' shares",
    "jaccard": "between the sets of taxa present",
    "aitchison": "between centred log ratios, with one read added to each count",
    "unweighted-unifrac": "(Lozupone and Knight 2005)",
    "weighted-unifrac": "(Lozupone et al. 2007; not normalised)",
}


def overview_text(overview: Overview) -> str:
    params, ordination, has_repeats = (
        overview.params,
        overview.ordination,
        overview.design.has_repeats,
    )
    further = "further " * bool(thinning_sentence(overview.compared))
    sentences = [
        table_sentence(overview.compared, params),
        f"Alpha diversity was measured without {further}rarefying.",
    ]
    if tests := overview.alpha_tests:
        model = (
            "linear mixed model with a random intercept for each subject (REML, with "
            "Satterthwaite's degrees of freedom)"
            if has_repeats
            else "linear model"
        )
        after = f", allowing for {listing(tests.allowed_for, 20)}" * bool(tests.allowed_for)
        sentences.append(
            f"Each index was tested against {quote(tests.outcome)} by a {model}{after}."
        )
        if (tests.overall["method"] == JACKKNIFE).any():
            sentences.append(
                "Where the model understated the uncertainty, a jackknife over the subjects took "
                "its place."
            )
    if ordination:
        how = "PCoA" if ordination.stress is None else f"NMDS (stress {ordination.stress:.3f})"
        distance = (
            f"{DISTANCE_TITLES[params.distance]} distances {_DISTANCE_SOURCES[params.distance]}"
        )
        sentences.append(f"Samples were ordinated by {how} of {distance}.")
    if ordination and (test := ordination.permanova):
        within = (
            " that exchanged whole subjects, or kept within them for a term that varies there"
            * has_repeats
        )
        sentences.append(
            f"{listing(test.terms.index, 20)} {'were' if len(test.terms) > 1 else 'was'} tested by "
            "PERMANOVA (Anderson 2001, Austral "
            f"Ecol. 26:32), with {params.term_order} sums of squares and {params.permutations:,} "
            f"permutations{within}. Dispersion was "
            "tested likewise, by each sample's squared distance from its fitted centroid "
            "(Anderson 2006, "
            "Biometrics 62:245)."
        )
    if overview.terms and len(overview.terms.pairs()) > 1:
        sentences.append("Comparisons in pairs were corrected by Holm's method.")
    return " ".join(sentences)
