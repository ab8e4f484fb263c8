"""The methods paragraph of each ecological analysis."""

from typing import Any

from core.analyses.ecology import biomarkers, credit, held_out_forest, sensitive
from core.analyses.ecology.analyses import Ecology
from core.base.errors import quote
from core.reporting.methods_text import table_sentence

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
    own = _TEXTS[result.command.split()[1]].format(**params.model_dump())
    return (
        f"{table_sentence(result.dataset, params)}{split} The methods follow Mo et al. (2024). "
        f"{own}"
    )
