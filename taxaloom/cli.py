"""The `taxaloom` command: its arguments, and how it ends."""

import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from core import __version__
from core.analyses.ecology.analyses import ECOLOGY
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
from core.analyses.time_series.methods import METHODS as SERIES_METHODS
from core.analyses.time_series.settings import DynamicsParams
from core.base.errors import InputError
from core.projects.examples import EXAMPLES
from taxaloom import flags, handlers, interrupts

_BAD_INPUT, _INTERRUPTED = 2, 130


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # not every terminal has every character
        sys.stdout.reconfigure(errors="replace")
    try:
        args = _parse(sys.argv[1:] if argv is None else list(argv))
        if args.command is not handlers.serve:  # the server takes Ctrl-C over once it has loaded
            interrupts.raise_again()
        args.command(args)
    except InputError as error:
        print(f"taxaloom: {error}", file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0


def _parse(argv: list[str]) -> Namespace:
    parser = _Parser(prog="taxaloom", description="Find which microbes go together.")
    parser.add_argument("--version", action="version", version=f"TaxaLoom {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    leaves: dict[tuple[str, ...], ArgumentParser] = {}

    def command(name: str, function: Any, group: Any = commands, about: str = "") -> ArgumentParser:
        words, about = tuple(name.split()), about or function.__doc__
        leaves[words] = group.add_parser(words[-1], help=about, description=about)
        leaves[words].set_defaults(command=function)
        return leaves[words]

    serve = command("serve", handlers.serve)
    serve.add_argument(
        "--host", default="127.0.0.1", help="Default: %(default)s, this machine only."
    )
    serve.add_argument("--port", type=int, default=8000, help="Default: %(default)s.")

    serve.add_argument(
        "--open",
        action="store_true",
        help="Ask for no password, as for a class on a trusted network.",
    )

    inspect = command("inspect", handlers.inspect)
    inspect.add_argument("--json", action="store_true", help="Print everything, as JSON.")
    flags.add_files(inspect)

    flags.add_analysis(command("explore", handlers.explore), OverviewParams)

    export = command("export", handlers.export)
    for add in (flags.add_out, flags.add_files, flags.add_filters):
        add(export)

    network = command("network", handlers.network)
    network.add_argument(
        "--voter",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="A network made elsewhere, as a list of edges or a square matrix, to join the vote.",
    )
    flags.add_analysis(network, ConsensusParams)
    flags.add_options(network.add_argument_group("which edges are reported"), CutParams)
    flags.add_methods(network)

    select = command("select", handlers.select)
    flags.add_analysis(select, SelectParams)
    flags.add_options(select.add_argument_group("thresholds, which refit nothing"), Thresholds)
    flags.add_methods(select)

    cst = commands.add_parser("cst", help="Train on community state types, or assign them.")
    actions = cst.add_subparsers(required=True, metavar="ACTION")
    train = command("cst train", handlers.train, actions)
    for name, purpose in (
        ("tune", "Samples that stop the training and calibrate it. All of FILE is then fitted."),
        ("holdout", "With --tune: samples that are only scored."),
        ("common-with", "Train only on the taxa that this other study also has."),
    ):
        more = " Repeat the flag for its metadata or taxonomy."
        train.add_argument(
            f"--{name}", type=Path, action="append", default=[], metavar="FILE", help=purpose + more
        )
    flags.add_repeated(train, "--only-taxon", "only_taxa", "Train only on the taxa so named.")
    flags.add_analysis(train, TrainParams)

    classify = command("cst classify", handlers.classify, actions)
    flags.add_model(classify, "A model, or a table of centroids.")
    flags.add_options(classify, AmbiguityParams)
    flags.add_analysis(classify, ClassifyParams)

    predict = command("predict", handlers.predict)
    flags.add_columns(predict, "--metadata", "metadata", "for the metadata-only baseline")
    flags.add_repeated(
        predict,
        "--search-rank",
        "search_ranks",
        "With --search: a rank, or one of several tables. Default: phylum, order and "
        "genus, or each table.",
    )
    flags.add_repeated(
        predict, "--search-model", "search_models", "With --search: a model. Default: forest."
    )
    flags.add_analysis(predict, PredictParams)

    apply = command("apply", handlers.apply)
    flags.add_model(apply, "A model that `predict` saved.")
    flags.add_analysis(apply, ApplyParams)

    ecology = commands.add_parser("ecology", help="Explain what shapes a community.")
    analyses = ecology.add_subparsers(required=True, metavar="ANALYSIS")
    for method in ECOLOGY.values():
        own = command(method.command, partial(handlers.ecology, method), analyses, method.about)
        if "properties" in method.params.model_fields:
            flags.add_repeated(
                own,
                "--property",
                "properties",
                "A metadata column that may explain the community. Default: all.",
            )
        if "treatments" in method.params.model_fields:
            flags.add_repeated(own, "--treatment", "treatments", "A metadata column to recognise.")
        flags.add_analysis(own, method.params)

    dynamics = command("dynamics", handlers.dynamics)
    flags.add_repeated(
        dynamics,
        "--perturbation",
        "perturbations",
        "A metadata column, such as a dose, that acts from a sample until the next.",
    )
    flags.add_repeated(
        dynamics,
        "--biomass",
        "biomass",
        "A metadata column of total biomass. Several are averaged.",
    )
    flags.add_method_list(dynamics, SERIES_METHODS, DynamicsParams)
    dynamics.add_argument(
        "--min-votes", type=int, metavar="N", help="The methods that must agree. Default: most."
    )
    flags.add_analysis(dynamics, DynamicsParams)

    series = command("simulate-series", handlers.simulate_series)
    flags.add_options(series, SeriesTrialParams)
    flags.add_method_list(series, SERIES_METHODS, SeriesTrialParams)
    flags.add_running(series)
    flags.add_seed(series)

    simulate = command("simulate", handlers.simulate)
    flags.add_analysis(simulate, TrialParams, files_flag="--like")
    flags.add_methods(simulate)

    replay = command("replay", handlers.replay)
    replay.add_argument(
        "project", type=Path, metavar="PROJECT", help="A file from the Report page."
    )
    flags.add_running(replay)

    example = command("example", handlers.example)
    example.add_argument("name", choices=EXAMPLES)
    example.add_argument("--out", type=Path, default=Path(), metavar="DIR", help="Default: here.")

    command("compile", handlers.compile_kernels)
    # Only a command's own parser can take files both before and after flags.
    for words, leaf in leaves.items():
        if tuple(argv[: len(words)]) == words:
            return leaf.parse_intermixed_args(argv[len(words) :])
    return parser.parse_args(argv)
