"""The `taxaloom` command."""

import io
import json
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from core import __version__
from core.base.dataset import Dataset
from core.base.errors import InputError, counted, taxa_count
from core.cst.settings import ClassifyParams, Doubt, TrainParams
from core.ecology.overview import OverviewParams
from core.networks.plan import NetworkParams
from core.report.bundle import write_files
from core.runtime.examples import EXAMPLES, example_files
from core.runtime.runner import Progress
from core.runtime.warm_up import compile_everything
from core.selection.plan import SelectParams
from core.selection.rules import Thresholds
from taxaloom import api, flags, reading, state_types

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

    def command(name: str, function: Any, group: Any = commands) -> ArgumentParser:
        words, about = tuple(name.split()), function.__doc__
        leaves[words] = group.add_parser(words[-1], help=about, description=about)
        leaves[words].set_defaults(command=function)
        return leaves[words]

    serve = command("serve", _serve)
    serve.add_argument(
        "--host", default="127.0.0.1", help="Default: %(default)s, this machine only."
    )
    serve.add_argument("--port", type=int, default=8000, help="Default: %(default)s.")

    inspect = command("inspect", _inspect)
    inspect.add_argument("--json", action="store_true", help="Print everything, as JSON.")
    flags.add_files(inspect)

    flags.add_analysis(command("explore", _explore), OverviewParams)

    network = command("network", _network)
    network.add_argument(
        "--min-votes", type=int, metavar="N", help="How many must agree. Default: more than half."
    )
    flags.add_analysis(network, NetworkParams)
    flags.add_methods(network)

    select = command("select", _select)
    select.add_argument(
        "--covariate",
        dest="covariates",
        action="append",
        default=SUPPRESS,
        metavar="NAME",
        help="A metadata column, such as age or batch, that the test allows for.",
    )
    flags.add_analysis(select, SelectParams)
    flags.add_options(select.add_argument_group("thresholds, which refit nothing"), Thresholds)
    flags.add_methods(select)

    cst = commands.add_parser("cst", help="Train on community state types, or assign them.")
    actions = cst.add_subparsers(required=True, metavar="ACTION")
    train = command("cst train", _train, actions)
    for name, purpose in (
        ("tune", "Samples that stop the training and calibrate it. All of FILE is then fitted."),
        ("holdout", "With --tune: samples that are only scored."),
        ("common-with", "Train only on the taxa that this other study also has."),
    ):
        more = " Repeat the flag for its metadata or taxonomy."
        train.add_argument(
            f"--{name}", type=Path, action="append", default=[], metavar="FILE", help=purpose + more
        )
    flags.add_analysis(train, TrainParams)

    classify = command("cst classify", _classify, actions)
    classify.add_argument(
        "--model",
        type=Path,
        required=True,
        metavar="PATH",
        help="A model, or a table of centroids.",
    )
    classify.add_argument(
        "--mapping", dest="edited", type=Path, metavar="FILE", help="An edited mapping.csv."
    )
    flags.add_options(classify, Doubt)
    flags.add_analysis(classify, ClassifyParams)

    example = command("example", _example)
    example.add_argument("name", choices=EXAMPLES)
    example.add_argument("--out", type=Path, default=Path(), metavar="DIR", help="Default: here.")

    command("compile", _compile)
    # Only a command's own parser can take files both before and after flags.
    for words, leaf in leaves.items():
        if tuple(argv[: len(words)]) == words:
            return leaf.parse_intermixed_args(argv[len(words) :])
    return parser.parse_args(argv)


def _serve(args: Namespace) -> None:
    """Start the app."""
    from core.runtime.server import serve

    serve("app:app", args.host, args.port)


def _inspect(args: Namespace) -> None:
    """Say what some files hold, and how they are read."""
    summary = reading.inspect(*args.files, **flags.corrections(args))
    if args.json:
        print(json.dumps(summary, indent=2))
        return
    print(
        f"{counted(summary['n_samples'], 'sample')} × {taxa_count(summary['n_taxa'])}, "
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


def _explore(args: Namespace) -> None:
    """Describe a study: depth, composition, diversity, PCoA and PERMANOVA."""
    dataset = reading.read(*args.files, **flags.corrections(args))
    result = api.explore(dataset, **_running(args), **flags.given(args, OverviewParams))
    _finish(result, args, result.ordination.summary if result.ordination else "")


def _network(args: Namespace) -> None:
    """Infer a network by several methods, and keep the edges that they agree on."""
    dataset = reading.read(*args.files, **flags.corrections(args))
    settings = flags.given(args, NetworkParams) | flags.method_changes(args)
    result = api.network(dataset, min_votes=args.min_votes, **_running(args), **settings)
    _finish(result, args, result.summary)


def _select(args: Namespace) -> None:
    """Find the taxa that mark an outcome."""
    dataset = reading.read(*args.files, **flags.corrections(args))
    settings = (
        flags.given(args, SelectParams) | flags.given(args, Thresholds) | flags.method_changes(args)
    )
    result = api.select(dataset, **_running(args), **settings)
    _finish(result, args, f"{result.network_summary}\n{result.summary}")


def _train(args: Namespace) -> None:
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


def _classify(args: Namespace) -> None:
    """Give each sample a community state type."""
    model = state_types.load_model(args.model)
    dataset = reading.read(*args.files, **flags.corrections(args))
    settings = flags.given(args, ClassifyParams) | flags.given(args, Doubt)
    result = state_types.classify(dataset, model=model, mapping=args.edited, **settings)
    _finish(result, args, result.summary, args.model)


def _example(args: Namespace) -> None:
    """Save an example study's files."""
    files = example_files(args.name)
    write_files(files, args.out)
    print(EXAMPLES[args.name].credit, *(f"Wrote {args.out / name}" for name in files), sep="\n")


def _compile(_args: Namespace) -> None:
    """Compile the numerical kernels now, so that the first analysis need not."""
    compile_everything()


def _running(args: Namespace) -> dict[str, Any]:
    listener = _show_progress if sys.stderr.isatty() else None
    return {
        "seed": args.seed,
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
    api.save(result, args.out, keep=[*args.files, *other_inputs])
    print(*result.notes, summary, f"Results are in {args.out}; open report.html.", sep="\n")
