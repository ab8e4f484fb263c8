"""Command-line flags, made from the settings that the engine declares."""

from argparse import SUPPRESS, ArgumentParser, Namespace, _ActionsContainer
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from core.analyses.networks.methods import METHODS
from core.analyses.networks.plan import NetworkParams
from core.base.analysis import DEFAULT_SEED
from core.base.errors import InputError, quote
from core.base.params import Params
from core.io.study import EVERY_FILE, ReadParams
from core.study.design.settings import DesignParams, SubjectParams
from core.study.prepare import DataParams


def add_options(
    group: _ActionsContainer, params: type[Params], prefix: str = "", skip: type[Params] = Params
) -> None:
    """Add a flag for each setting. A flag that is not given leaves the setting to the preset."""
    for option in params.options():
        if option.name in skip.model_fields:
            continue
        flag = f"--{prefix}{option.name}".replace("_", "-")
        text = option.help.replace("Empty:", "Default:")
        if option.kind is bool:
            group.add_argument(flag, action="store_true", default=SUPPRESS, help=text)
            continue
        if option.default is not None:
            text += f" {'Published' if prefix else 'Default'}: {option.default}."
        metavar = "|".join(option.choices) or ("NAME" if option.kind is str else "N")
        group.add_argument(flag, default=SUPPRESS, metavar=metavar, help=text.replace("%", "%%"))


def given(args: Namespace, params: type[Params], prefix: str = "") -> dict[str, Any]:
    """Collect the settings whose flags were given, still as text for `Params` to check."""
    values = vars(args)
    found = {name: values[prefix + name] for name in params.model_fields if prefix + name in values}
    return {name: None if value == "" else value for name, value in found.items()}


def add_repeated(parser: _ActionsContainer, flag: str, setting: str, text: str) -> None:
    """Add a flag that takes a name, and may be repeated."""
    parser.add_argument(
        flag,
        dest=setting,
        action="append",
        default=SUPPRESS,
        metavar="NAME",
        help=f"{text} Repeat the flag for more.",
    )


def add_columns(parser: ArgumentParser, flag: str, setting: str, purpose: str) -> None:
    add_repeated(parser, flag, setting, f"A metadata column, such as age or batch, {purpose}.")


def add_model(parser: ArgumentParser, text: str) -> None:
    """Add a saved model, and corrections to how the taxa are matched to its own."""
    parser.add_argument("--model", type=Path, required=True, metavar="PATH", help=text)
    parser.add_argument(
        "--mapping", dest="edited", type=Path, metavar="FILE", help="An edited mapping.csv."
    )


def add_files(parser: ArgumentParser, flag: str | None = None) -> None:
    """Add the input files, optional if they follow a flag, and the corrections to their reading."""
    text = (
        "An abundance table, or a profile of each sample, with any metadata, taxonomy and tree, "
        "in any order. A folder or an archive stands for the files in it."
    )
    optional: dict[str, Any] = {"dest": "files", "action": "extend", "default": []} if flag else {}
    parser.add_argument(
        flag or "files", nargs="+", type=Path, metavar="FILE", help=text, **optional
    )
    group = parser.add_argument_group("correcting how files are read")
    repeated: dict[str, Any] = {"action": "append", "default": SUPPRESS}
    group.add_argument(
        "--role",
        dest="roles",
        metavar="FILE=ROLE",
        help="abundance, metadata, taxonomy, id-map or ignore.",
        **repeated,
    )
    group.add_argument(
        "--samples-in", metavar="[FILE=]rows|columns", help="Where the samples are.", **repeated
    )
    group.add_argument(
        "--label-column",
        dest="label_columns",
        metavar="NAME",
        help="A column of the abundance table that describes the samples.",
        **repeated,
    )
    group.add_argument(
        "--taxon-column",
        dest="taxon_columns",
        metavar="NAME",
        help="A column that is a taxon, though it was taken for a label.",
        **repeated,
    )
    add_options(group, ReadParams)


def corrections(args: Namespace) -> dict[str, Any]:
    """Turn the flags of `add_files` into the keywords of `taxaloom.read`."""
    values = given(args, ReadParams)
    paths = {str(path): path.name for path in args.files}
    if len(set(paths.values())) < len(paths):
        paths = {}
    for key in values.keys() & {"roles", "samples_in"}:
        pairs = [text.rpartition("=") for text in values[key]]
        for name, _, value in pairs:
            if key == "roles" and not name:
                raise InputError(f"--role {quote(value)} names no file. Write it as FILE=ROLE.")
        values[key] = {paths.get(name, name) or EVERY_FILE: value for name, _, value in pairs}
    return values


def add_out(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("taxaloom-results"),
        metavar="DIR",
        help="The folder for the results. Default: %(default)s.",
    )


def add_running(parser: ArgumentParser) -> None:
    """Add where the results go, and how the work is done."""
    add_out(parser)
    parser.add_argument("--cores", type=int, metavar="N", help="Default: all of them.")
    parser.add_argument(
        "--no-cache", action="store_true", help="Neither use nor store cached results."
    )


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seed", type=int, default=DEFAULT_SEED, metavar="N", help="Default: %(default)s."
    )


def add_analysis(
    parser: ArgumentParser, params: type[DataParams], files_flag: str | None = None
) -> None:
    """Add everything that an analysis takes: its own settings, the files and the filters."""
    if issubclass(params, SubjectParams):
        add_options(parser, params, skip=DesignParams)
        _add_design(parser, params)
    else:
        add_options(parser, params, skip=DataParams)
    add_running(parser)
    add_seed(parser)
    add_files(parser, files_flag)
    add_filters(parser)


def add_filters(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("filters")
    add_options(group, DataParams)
    group.add_argument(
        "--where",
        action="append",
        default=SUPPRESS,
        metavar="CONDITION",
        help="Keep the samples that meet this, such as site=ileum,rectum or 'age>=18'.",
    )


def _add_design(parser: ArgumentParser, params: type[SubjectParams]) -> None:
    group = parser.add_argument_group("the study design, which is otherwise found from the files")
    add_options(
        group, DesignParams if issubclass(params, DesignParams) else SubjectParams, skip=DataParams
    )
    if issubclass(params, DesignParams):
        text = "A column to allow for, such as batch or age, in place of those found; or “none”."
        add_repeated(group, "--adjust", "adjust", text)


def add_method_list(parser: ArgumentParser, names: Iterable[str], params: type[Params]) -> None:
    parser.add_argument(
        "--methods",
        default=",".join(params.model_fields["methods"].default),
        metavar="A,B",
        help=f"Any of {', '.join(names)}. Default: %(default)s.",
    )


def add_methods(parser: ArgumentParser) -> None:
    """Add the choice of network methods, and each one's settings."""
    add_method_list(parser, METHODS, NetworkParams)
    for name, method in METHODS.items():
        add_options(
            parser.add_argument_group(method.title, method.summary), method.params, f"{name}_"
        )


def method_changes(args: Namespace) -> dict[str, Any]:
    """Collect the settings given for each method, under its name."""
    changes = {name: given(args, method.params, f"{name}_") for name, method in METHODS.items()}
    return {name: values for name, values in changes.items() if values}
