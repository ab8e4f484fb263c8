"""A paragraph for a paper's methods, written from the settings that an analysis really used."""

from core.analyses.key_taxa.result import KeyTaxa
from core.analyses.networks.consensus import Consensus
from core.analyses.networks.methods import METHODS
from core.analyses.networks.stability import SHARE
from core.analyses.networks.voters import voter_title
from core.analyses.overview.overview import Overview
from core.analyses.overview.permanova import PERMUTATIONS
from core.analyses.simulation.trial import Trial
from core.analyses.state_types.classify import Classification
from core.analyses.state_types.model import Model
from core.analyses.state_types.settings import CLASSIFIERS
from core.base.dataset import Dataset
from core.base.errors import counted, listing, quote
from core.base.params import Params
from core.models.matched_study import LEAST_MATCHED
from core.study.design.depth import THINNED
from core.study.filters import least_prevalence
from core.study.prepare import DataParams

_CONSENSUS_PAPER = METHODS["cmimn"].citation
_VALENCIA_PAPER = "France et al. 2020, Microbiome 8:166"


def overview_text(overview: Overview) -> str:
    ordination = overview.ordination
    text = (
        f"{table_sentence(overview.compared, overview.params)} Alpha diversity was measured "
        f"without {'further ' * bool(_thinning(overview.compared))}rarefying."
    )
    if ordination:
        text += " Samples were ordinated by PCoA of Bray–Curtis distances between their shares."
    if ordination and ordination.permanova:
        text += (
            f" The effect of {quote(ordination.permanova.outcome)} was tested by PERMANOVA "
            f"(Anderson 2001, Austral Ecol. 26:32) with {PERMUTATIONS} permutations"
            + " that kept each subject's samples together" * overview.design.has_repeats
            + f", after {listing(overview.design.factors, 20)}" * bool(overview.design.factors)
            + "."
        )
    return text


def network_text(result: Consensus) -> str:
    sentences = [
        table_sentence(result.dataset, result.params),
        _prevalence(result.dataset, result.params),
    ]
    sentences += _removal(result)
    sentences.append(_voters(result))
    sentences += [
        f"{voter_title(name)}: {network.rule}" for name, network in result.networks.items()
    ]
    if result.params.preset != "published":
        sentences.append(
            "Each pair's probability of being a direct link was estimated from the "
            "methods' votes and "
            "a Gibbs sampler over Gaussian graphs, and calibrated on simulated studies."
        )
    if result.stability:
        parts = len(result.stability.f_scores)
        sentences.append(
            f"Everything was repeated on {parts} random {SHARE:.0%} parts of the "
            f"{'subjects' if result.design.has_repeats else 'samples'}."
        )
    sentences.append(
        f"The consensus (after {_CONSENSUS_PAPER}) holds the edges {result.condition}."
    )
    return " ".join(sentences)


def selection_text(result: KeyTaxa) -> str:
    limits, params = result.thresholds, result.params
    rule = (
        "any that machine learning or either network strategy chose"
        if result.published
        else f"those with q ≤ {limits.fdr:g}"
    )
    sentences = [
        table_sentence(result.outcome.dataset, params),
        _prevalence(result.dataset, params),
        result.outcome.description.replace("Compares", "We compared").replace("Leaves", "We left"),
        "Each taxon's normal scores were compared by a permutation test, with the false discovery "
        "rate of Benjamini and Hochberg (1995, J. R. Stat. Soc. B 57:289).",
        f"Following {_CONSENSUS_PAPER}, seven selectors each kept the top "
        f"{limits.keep_share:.0%} of "
        f"taxa on four normalisations, and a taxon needed {limits.ml_min_votes} votes on all four.",
        _voters(result.groups.networks[0]),
        f"In each class's networks, the top {limits.top_share:.0%} of taxa were taken by change in "
        "centrality, and by a weighted centrality score.",
        f"The networks were compared with {params.permutations} permutations."
        * bool(params.permutations),
        f"Selection was repeated on {params.resamples} resamples." * bool(params.resamples),
        f"Key taxa are {rule}.",
    ]
    return " ".join(filter(None, sentences))


def model_text(model: Model) -> str:
    about, (train, tune, holdout) = model.about, model.evaluation.sizes.sum(axis=1)
    origin = f"defined by k-means with {about.clusters} clusters" if about.clusters else "given"
    settings = ", ".join(
        f"{name} {about.settings[name]}"
        for name in ("optimizer", "dropout")
        if name in about.settings
    )
    return (
        f"{len(model.types)} community state types were {origin}. Following StrataBionn (Symons "
        "et al. 2026), a neural network with one hidden layer "
        f"({len(model.network.hidden_bias)} units in all; {settings}; "
        f"{len(model.evaluation.losses)} epochs), a random forest (Breiman 2001, Mach. Learn. "
        f"45:5) and a nearest-centroid classifier ({_VALENCIA_PAPER}) were trained on the shares "
        f"of {len(model.inputs.used):,} taxa in {train:,} samples. Another {tune:,} stopped the "
        "training and calibrated the probabilities by temperature scaling (Guo et al. 2017, "
        f"PMLR 70:1321), and {f'{holdout:,} more' if holdout else 'also'} gave the scores. The "
        f"{CLASSIFIERS[about.classifier].lower()} was explained by permuting each taxon, and the "
        "samples were drawn by PaCMAP (Wang et al. 2021, J. Mach. Learn. Res. 22:201)."
    )


def classification_text(result: Classification) -> str:
    model, unlike = result.model, ""
    how = f"Yue–Clayton similarity to the centroids {quote(model.name)} ({_VALENCIA_PAPER})"
    if isinstance(model, Model):
        classifier = CLASSIFIERS[result.params.classifier or model.about.classifier].lower()
        how = f"the {classifier} of the model {quote(model.name)}"
        unlike = ", or unlike all training samples,"
    return (
        f"{counted(result.dataset.n_samples, 'sample')} were classified by {how}. Taxa "
        "were matched "
        f"by name and lineage, with {counted(len(result.params.mapping), 'manual correction')}. "
        f"Samples with under {LEAST_MATCHED:.0%} of their reads matched{unlike} got no type, and "
        f"those with a confidence below {result.doubt.ambiguous_below:g} were flagged as ambiguous."
    )


def simulation_text(trial: Trial) -> str:
    params = trial.params
    like = listing(trial.like.tables) if trial.like.n_samples else f"a made-up {params.habitat}"
    graph = f"a {params.topology} graph of {len(trial.truth):,} edges"
    source = (
        f"a Gaussian copula over {graph} with condition number {params.condition:g} (Kurtz et al. "
        f"2015, PLoS Comput. Biol. 11:e1004226), with {params.counts} marginals"
        if params.generator == "copula"
        else f"the steady states of a generalised Lotka–Volterra model on {graph}, with abundances"
    )
    text = (
        f"{trial.dataset.size_in_words} were simulated from {source} and depths like {like}, and "
        "multinomial reads."
    )
    if params.design != "plain":
        text += f" The design was {quote(params.design)}, with an effect of {params.effect:g}."
    if trial.recovery:
        titles = ", ".join(map(voter_title, params.methods))
        text += (
            f" {titles} and their consensus ({params.preset} preset) were scored against that "
            "graph."
        )
    return text


def table_sentence(dataset: Dataset, params: DataParams) -> str:
    rank = f", summed to the rank {params.rank}" if params.rank else ""
    where = f" Samples had to meet {listing(params.where, 20)}." if params.where else ""
    depth = f" They needed {counted(params.min_depth, 'read')}." if params.min_depth else ""
    return (
        f"The table held {dataset.size_in_words} ({dataset.scale}{rank}).{where}{depth}"
        + _thinning(dataset)
    )


def _removal(result: Consensus) -> list[str]:
    design, sentences = result.design, []
    if design.has_repeats:
        sentences.append(
            f"The samples came from {design.n_subjects:,} subjects, and were decorrelated by a "
            f"random intercept (intraclass correlation {result.vote.factors.removal.likeness:.2f})."
        )
    if design.factors:
        how = "" if getattr(result.params, "adjust", ()) else ", chosen by forward selection,"
        sentences.append(
            f"The effects of {listing(design.factors, 20)}{how} were regressed out of every "
            "taxon's normal scores."
        )
    if count := result.unrecorded.shape[1]:
        sentences.append(
            f"A low-rank plus sparse model removed {counted(count, 'unrecorded factor')}."
        )
    return sentences


def _thinning(dataset: Dataset) -> str:
    return "".join(f" {note}" for note in dataset.notes if note.startswith(THINNED))


def _prevalence(dataset: Dataset, params: DataParams) -> str:
    least = least_prevalence(dataset.n_samples, params.min_prevalence)
    return f"Taxa had to occur in {counted(least, 'sample')}."


def _voters(result: Consensus) -> str:
    described = (
        f"{METHODS[name].title} ({'; '.join([METHODS[name].citation, *_departures(settings)])})"
        for name, settings in result.settings.items()
    )
    return (
        f"Under the {result.params.preset} preset, networks were inferred by "
        f"{', '.join(described)}. Each method's other settings were those of the published preset."
    )


def _departures(settings: Params) -> list[str]:
    return [
        f"{option.title[0].lower()}{option.title[1:]}: {'automatic' if value is None else value}"
        for option in settings.options()
        if option.name not in settings.idle()
        and (value := getattr(settings, option.name)) != option.default
    ]
