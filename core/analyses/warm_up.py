"""Compile the numerical kernels, or load them if they are compiled already."""

from collections.abc import Iterator

from core.analyses import COMMANDS
from core.analyses.simulation import example_tables
from core.io.study import ReadParams, read_study


def warm_up_steps() -> Iterator[object]:
    """Run every kernel once on a tiny table, pausing between them."""
    counts = example_tables(n_samples=20)["counts"].iloc[:, :6]
    study = read_study({"counts.csv": counts.to_csv().encode()}, ReadParams()).dataset
    for steps in dict.fromkeys(command.warm_up for command in COMMANDS.values()):
        yield from steps(study)


def warm_up() -> None:
    list(warm_up_steps())


def compile_everything() -> None:
    warm_up()
    for command in COMMANDS.values():
        command.compile_more()
