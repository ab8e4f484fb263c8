"""The `taxaloom` command: its arguments, and how it ends."""

import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from core import __version__
from core.analyses import COMMANDS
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
    groups = {"": commands}

    def command(name: str, function: Any, about: str = "", group: str = "") -> ArgumentParser:
        (first, _, last), about = name.rpartition(" "), about or function.__doc__
        if first not in groups:
            branch = commands.add_parser(first, help=group, description=group)
            groups[first] = branch.add_subparsers(required=True, metavar="ANALYSIS")
        leaves[*name.split()] = leaf = groups[first].add_parser(last, help=about, description=about)
        leaf.set_defaults(command=function)
        return leaf

    add = command("serve", handlers.serve).add_argument
    add("--host", default="127.0.0.1", help="Where to listen. Default: %(default)s, this machine.")
    add("--port", type=int, default=8000, help="The port to listen on. Default: %(default)s.")
    text = "Ask for no password, as for a class on a trusted network."
    add("--open", action="store_true", help=text)

    inspect = command("inspect", handlers.inspect)
    inspect.add_argument("--json", action="store_true", help="Print everything, as JSON.")
    flags.add_files(inspect)

    for name, own in COMMANDS.items():
        flags.add_command(command(name, partial(handlers.analyse, own), own.about, own.group), own)

    replay = command("replay", handlers.replay)
    replay.add_argument(
        "project", type=Path, metavar="PROJECT", help="A file from the Report page."
    )
    flags.add_running(replay)

    example = command("example", handlers.example)
    example.add_argument("name", choices=EXAMPLES)
    example.add_argument(
        "--out", type=Path, default=Path(), metavar="DIR", help="Where to save it."
    )

    command("compile", handlers.compile_kernels)
    # Only a command's own parser can take files both before and after flags.
    for words, leaf in leaves.items():
        if tuple(argv[: len(words)]) == words:
            return leaf.parse_intermixed_args(argv[len(words) :])
    return parser.parse_args(argv)
