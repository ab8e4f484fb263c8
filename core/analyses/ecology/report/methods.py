"""The methods paragraph of each ecological analysis."""

from typing import Any

from core.analyses.ecology import biomarkers, credit, held_out_forest, sensitive
from core.analyses.ecology.analyses import Ecology
from core.analyses.ecology.assembly import NTI_LIMIT, RAUP_CRICK_LIMIT
from core.analyses.ecology.environment import Environment
from core.analyses.ecology.settings import AssemblyParams, EnvironmentParams
from core.base.errors import listing, quote
from core.reporting.methods_text import table_sentence
from core.study.design.depth import THINNED
from core.study.distances import DISTANCE_TITLES

_FOREST = (
    f"random forests of {held_out_forest.TREES} trees, each sample being predicted only by "
    "trees that had not drawn its group"
)
_MODULES = (
    "Taxa were sensitive to the treatment if both indicator analysis (De Cáceres and Legendre "
    f"2009; {sensitive.PERMUTATIONS} permutations, p < 0.05) and a test of their "
    "abundance (false discovery rate 0.05) found them so: a negative-binomial likelihood-ratio "
    "test for independent counts, and otherwise a permutation test of normal scores that allowed "
    "for subjects and factors. Those, but not the treatment, were also removed from the table. "
    "Networks held Spearman correlations that reached one threshold for all strata, at a false "
    "discovery rate of {fdr:g}. Modules of positive edges were found by greedy modularity, and "
    "were sensitive if they held over 5% of the linked taxa and over 25% of theirs were sensitive."
)
_TEXTS = {
    "drivers": (
        "Bray–Curtis distances were drawn by PCoA and t-SNE. Drivers of the t-SNE coordinates were "
        "chosen by forward selection, and each property was tested beside them, at a false "
        f"discovery rate of {credit.LEVEL}. A random forest gave the drivers their out-of-bag SHAP "
        "values (Lundberg et al. 2020), and a second did so for the other properties, on what the "
        "first left unexplained."
    ),
    "neutral": (
        "The neutral community model (Sloan et al. 2006) was fitted to the occurrence of all "
        "taxa by least squares, with Wilson intervals for its band, and jackknife intervals "
        "for m, Nm and R²."
    ),
    "predictability": (
        "Each common taxon's share was predicted from the properties, and from the other "
        f"taxa's shares of the remaining reads, by {_FOREST}. Taxa with R² above 0.2 counted as "
        "predictable."
    ),
    "modules": _MODULES,
    "hubs": (
        f"{_MODULES} Within a module, each taxon was predicted from the rest by {_FOREST}. Hubs "
        "were the top tenth by SHAP values summed over the predictable taxa, or by degree."
    ),
    "biomarkers": (
        f"Treatments were recognised by random forests of {biomarkers.TREES} trees in "
        f"stratified, grouped cross-validation of up to {biomarkers.FOLDS} folds ({{repeats}} "
        f"repeats). Within each fold, the {{biomarkers}} taxa with the largest SHAP values "
        "(Lundberg et al. 2020) were chosen and the forest was fitted again. AUC is the mean "
        "over pairs of classes."
    ),
}


def methods_text(result: Ecology[Any]) -> str:
    params = result.params
    split = f" Each group of {quote(params.by)} was analysed apart." if params.by else ""
    if isinstance(params, EnvironmentParams):
        own = _environment_text(params, [*result.parts.values()])
    elif isinstance(params, AssemblyParams):
        own = _assembly_text(params)
    else:
        own = _TEXTS[result.command.split()[1]].format(**params.model_dump())
        own = f"The methods follow Mo et al. (2024). {own}"
    thinned = "".join(f" {note}" for note in result.notes if THINNED in note)
    return f"{table_sentence(result.dataset, params)}{split}{thinned} {own}"


def _environment_text(params: EnvironmentParams, parts: list[Environment]) -> str:
    properties, against, factors = (
        listing(dict.fromkeys(name for part in parts for name in getattr(part, role)), 100)
        for role in ("properties", "against", "factors")
    )
    sentences = [
        f"The samples' {DISTANCE_TITLES[params.distance]} distances were related to {properties} "
        "by distance-based redundancy analysis (McArdle and Anderson 2001), with a marginal test "
        "of each property, and by one-sided Mantel tests (Pearson's r) against the Euclidean "
        "distances of the standardised properties.",
        against
        and f"Variation was partitioned between these and {against} by adjusted R² (Peres-Neto "
        "et al. 2006).",
        factors and f"The properties' tests allowed for {factors}.",
        (against or factors) and "Partial Mantel tests held those other columns constant.",
        f"Up to {params.most_taxa} of the most abundant taxa, as reads scaled by each sample's "
        f"steady taxa, were correlated with each property by {'partial ' * bool(factors)}Spearman "
        f"correlation. Each test used {params.permutations:,} permutations, restricted by any "
        "repeated subjects, and p-values were corrected within each table by Benjamini and "
        "Hochberg's method.",
    ]
    return " ".join(filter(None, sentences))


def _assembly_text(params: AssemblyParams) -> str:
    within = f" Shares were also found within the groups of {quote(params.compare)}."
    return (
        "Assembly processes were inferred as by Stegen et al. (2013). βNTI compared the "
        f"abundance-weighted βMNTD of each pair of samples with {params.randomisations:,} shuffles "
        "of the taxa among the tree's tips. Raup–Crick compared the Bray–Curtis distance of their "
        "shares with as many pairs of null communities, which kept each sample's richness and "
        f"reads. βNTI beyond ±{NTI_LIMIT} counted as selection, then Raup–Crick beyond "
        f"±{RAUP_CRICK_LIMIT} as dispersal, and the rest as drift.{within * bool(params.compare)} "
        "Any pairs from one subject were counted apart, and intervals came from a jackknife over "
        "subjects. Phylogenetic signal in the taxa's niches was assumed, and not tested."
    )
