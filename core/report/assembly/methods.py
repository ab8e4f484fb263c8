"""The methods paragraph of each ecological analysis."""

from typing import Any

from core.assembly import biomarkers, drivers, held_out_forest, sensitive
from core.assembly.analyses import Ecology
from core.base.errors import quote
from core.report.methods_text import table_sentence

_FOREST = (
    f"random forests of {held_out_forest.TREES} trees, each sample being predicted only by "
    "trees that had not drawn its group"
)
_MODULES = (
    "Taxa were sensitive to the treatment if both indicator analysis (De Cáceres and Legendre "
    f"2009; {sensitive.PERMUTATIONS} permutations, p < 0.05) and, for counts, a "
    "negative-binomial likelihood-ratio test (false discovery rate 0.05) found them so. "
    "Networks held Spearman correlations that reached one threshold for all strata, at a false "
    "discovery rate of {fdr:g}. Modules of positive edges were found by greedy modularity, and "
    "were sensitive if they held over 5% of the linked taxa and over 25% of theirs were sensitive."
)
_TEXTS = {
    "drivers": (
        "Bray–Curtis distances were drawn by PCoA and t-SNE. A random forest predicted the "
        "t-SNE coordinates from the properties, whose out-of-bag SHAP values (Lundberg et al. "
        f"2020) were tested against {drivers.SHUFFLES} shuffled copies, at a false discovery "
        f"rate of {drivers.LEVEL}."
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
