"""What each command does. A docstring here is that command's help."""

import json
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

from core.analyses.ecology.analyses import EcologyMethod
from core.analyses.key_taxa.plan import SelectParams
from core.analyses.key_taxa.rules import Thresholds
from core.analyses.networks.cut import CutParams
from core.analyses.networks.plan import ConsensusParams
from core.analyses.overview.overview import OverviewParams
from core.analyses.prediction.applying import ApplyParams
from core.analyses.prediction.settings import PredictParams
from core.analyses.simulation.series_trial import SeriesTrialParams
from core.analyses.simulation.trial import TrialParams
from core.analyses.state_types.settings import AmbiguityParams, ClassifyParams, TrainParams
from core.analyses.time_series.settings import DynamicsParams
from core.base.dataset import Dataset
from core.base.errors import counted
from core.projects.examples import EXAMPLES, example_files
from core.projects.warm_up import compile_everything
from core.reporting.output import write_files
from core.runtime.runner import Progress
from core.study.prepare import DataParams
from taxaloom import api, communities, flags, prediction, reading, state_types, time_series


def serve(args: Namespace) -> None:
    """Start the app."""
    from core.runtime import server

    server.serve("app:app", args.host, args.port, is_open=args.open)


def inspect(args: Namespace) -> None:
    """Say what some files hold, and how they are read."""
    summary = reading.inspect(*args.files, **flags.corrections(args))
    if args.json:
        print(json.dumps(summary, indent=2))
        return
    print(
        f"{counted(summary['n_samples'], 'sample')} × {summary['n_taxa']:,} {summary['features']}, "
        f"{summary['scale']}, adding up to {summary['total']:,}; "
        f"{summary['samples_with_metadata']:,} with metadata."
    )
    for file in summary["files"]:
        layout = f", samples in {file['samples_in']}" if file["samples_in"] else ""
        print(f"  {file['name']}: {file['role']}{layout}")
    for title, key in (("Ranks", "ranks"), ("Metadata", "metadata_columns")):
        if summary[key]:
            print(f"{title}: {', '.join(summary[key])}")
    for note in summary["notes"]:
        print(note)
    for offer in summary["repairs_offered"]:
        print(f"{offer} To accept, add --repair-ids.")


def explore(args: Namespace) -> None:
    """Describe a study: depth, composition, diversity, PCoA and PERMANOVA."""
    dataset = _study(args)
    result = api.explore(dataset, **_running(args), **flags.given(args, OverviewParams))
    _finish(result, args, result.ordination.summary if result.ordination else "")


def export(args: Namespace) -> None:
    """Save the filtered study as BIOM, and as the tables that phyloseq and QIIME 2 import."""
    result = reading.export(_study(args), **flags.given(args, DataParams))
    _finish(result, args, result.summary)


def network(args: Namespace) -> None:
    """Infer a network by several methods, and keep the edges that they agree on."""
    dataset = _study(args)
    settings = flags.given(args, ConsensusParams) | flags.given(args, CutParams)
    result = api.network(
        dataset,
        voters=args.voter,
        on_estimate=partial(print, flush=True),
        **_running(args),
        **settings,
        **flags.method_changes(args),
    )
    _finish(result, args, result.summary, *args.voter)


def select(args: Namespace) -> None:
    """Find the taxa that mark an outcome."""
    dataset = _study(args)
    settings = (
        flags.given(args, SelectParams) | flags.given(args, Thresholds) | flags.method_changes(args)
    )
    result = api.select(dataset, **_running(args), **settings)
    _finish(result, args, f"{result.network_summary}\n{result.summary}")


def train(args: Namespace) -> None:
    """Train classifiers of community state types, and save them as one model."""
    corrections = flags.corrections(args)
    dataset = reading.read(*args.files, **corrections)
    alike = {key: corrections[key] for key in corrections.keys() - {"roles", "samples_in"}}
    companions = [
        file for file in args.files if not any(file.name in table for table in dataset.tables)
    ]

    def part(files: list[Path]) -> Dataset | None:
        """A part given as one file shares the training table's metadata and taxonomy."""
        return reading.read(*files, *companions * (len(files) == 1), **alike) if files else None

    result = state_types.train_types(
        dataset,
        tune=part(args.tune),
        holdout=part(args.holdout),
        common_with=reading.read(*args.common_with) if args.common_with else None,
        **_running(args),
        **flags.given(args, TrainParams),
    )
    _finish(result, args, result.summary, *args.tune, *args.holdout, *args.common_with)


def classify(args: Namespace) -> None:
    """Give each sample a community state type."""
    model = state_types.load_model(args.model)
    dataset = _study(args)
    settings = flags.given(args, ClassifyParams) | flags.given(args, AmbiguityParams)
    result = state_types.classify(dataset, model=model, mapping=args.edited, **settings)
    _finish(result, args, result.summary, args.model)


def predict(args: Namespace) -> None:
    """Find how well an outcome can be predicted, and save the model."""
    result = prediction.predict(_study(args), **_running(args), **flags.given(args, PredictParams))
    _finish(result, args, result.summary)


def apply(args: Namespace) -> None:
    """Predict the outcome of new samples, by a model that `predict` saved."""
    settings = flags.given(args, ApplyParams)
    result = prediction.apply(_study(args), model=args.model, mapping=args.edited, **settings)
    _finish(result, args, result.summary, args.model)


def ecology(method: EcologyMethod, args: Namespace) -> None:
    settings = _running(args) | flags.given(args, method.params)
    result = communities.ecology(_study(args), analysis=method.name, **settings)
    _finish(result, args, result.summary)


def dynamics(args: Namespace) -> None:
    """Find which taxa affect which, from time series."""
    settings = _running(args) | flags.given(args, DynamicsParams)
    result = time_series.dynamics(_study(args), min_votes=args.min_votes, **settings)
    _finish(result, args, result.summary)


def simulate_series(args: Namespace) -> None:
    """Simulate Lotka–Volterra dynamics whose arrows are known."""
    result = time_series.simulate_series(**_running(args), **flags.given(args, SeriesTrialParams))
    _finish(result, args, result.summary)


def simulate(args: Namespace) -> None:
    """Simulate a study whose network is known, and see how much of it can be found."""
    like = [_study(args)] if args.files else []
    settings = flags.given(args, TrialParams) | flags.method_changes(args)
    result = api.simulate(*like, **_running(args), **settings)
    _finish(result, args, result.summary)


def replay(args: Namespace) -> None:
    """Run a downloaded project's analyses again, each into a folder of its own."""
    for name, result in api.replay(args.project, **_running(args)).items():
        api.save(result, args.out / name.replace(" ", "-"), keep=[args.project])
        print(f"{name}: {result.summary}")
    print(f"Results are in {args.out}.")


def example(args: Namespace) -> None:
    """Save an example study's files."""
    files = example_files(args.name)
    write_files(files, args.out)
    print(EXAMPLES[args.name].credit, *(f"Wrote {args.out / name}" for name in files), sep="\n")


def compile_kernels(_args: Namespace) -> None:
    """Compile the numerical kernels now, so that the first analysis need not."""
    compile_everything()


def _study(args: Namespace) -> Dataset:
    return reading.read(*args.files, **flags.corrections(args))


def _running(args: Namespace) -> dict[str, Any]:
    listener = _show_progress if sys.stderr.isatty() else None
    return ({"seed": args.seed} if "seed" in args else {}) | {
        "cores": args.cores,
        "cache": not args.no_cache,
        "on_progress": listener,
    }


def _show_progress(progress: Progress) -> None:
    line = f"{progress.task}: {progress.text} ({progress.fraction:.0%})"
    print(
        f"\x1b[K{line}\r" if progress.fraction < 1 else "\x1b[K",
        end="",
        file=sys.stderr,
        flush=True,
    )


def _finish(result: api.Result, args: Namespace, summary: str, *other_inputs: Path) -> None:
    api.save(result, args.out, keep=[*vars(args).get("files", ()), *other_inputs])
    print(*result.notes, summary, f"Results are in {args.out}; open report.html.", sep="\n")
