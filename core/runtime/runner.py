"""Run an analysis in this process, on all cores, through the cache."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from core.base.analysis import DEFAULT_SEED, Analysis, Context, Curve, P, R, T
from core.base.dataset import Dataset
from core.base.errors import InputError, quote
from core.runtime.cache import cached, result_key, study_tag
from core.runtime.cluster import on_cluster
from core.runtime.host import Host
from core.runtime.threads import Threads


class Progress(NamedTuple):
    """How far one named task has come."""

    task: str
    fraction: float
    text: str
    curve: Curve = ()


Listener = Callable[[Progress], None]


def check_seed(seed: object) -> None:
    """Refuse a seed that NumPy would."""
    if not isinstance(seed, int | np.integer) or seed < 0:
        given = "empty" if seed is None else quote(seed)
        raise InputError(f"The seed is {given}, but should be a whole number from 0 up.")


def run(
    analysis: Analysis[P, R],
    dataset: Dataset,
    params: P,
    *,
    seed: int = DEFAULT_SEED,
    cores: int | None = None,
    cache: bool = True,
    on_progress: Listener | None = None,
) -> R:
    """Run an analysis. The result depends on the seed, and never on the number of cores."""
    check_seed(seed)
    if cores is not None and cores < 1:
        raise InputError(f"The number of cores is {cores}, but should be at least 1.")
    # Threaded BLAS would add up in an order that depends on the number of threads.
    with threadpool_limits(1, "blas"):
        threads, tag = Threads(cores), study_tag(dataset.inputs.values()) if cache else None
        try:
            context = _LocalContext(analysis.name, int(seed), threads, tag, on_progress)
            return context.run(analysis, dataset, params)
        finally:
            threads.close()


@dataclass(frozen=True)
class _LocalContext:
    analysis_name: str
    seed: int
    threads: Threads | None
    cache_tag: str | None
    on_progress: Listener | None
    task_name: str = ""
    stream: tuple[int, ...] = ()

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(
            [self.seed, zlib.crc32(self.analysis_name.encode()), *self.stream]
        )

    def progress(self, fraction: float, text: str = "", curve: Curve = ()) -> None:
        if self.on_progress:
            self.on_progress(Progress(self.task_name, fraction, text, curve))

    def task(self, name: str, subtasks: int = 0) -> Context:
        task = replace(self, task_name=name)
        fractions: dict[str, float] = {}

        def fold(step: Progress) -> None:
            fractions[step.task] = step.fraction
            done = sum(fractions.values()) / subtasks
            task.progress(done, step.task if done < 1 else "Done")

        return replace(task, on_progress=fold) if subtasks else task

    def replicate(self, number: int) -> Context:
        stream = (*self.stream, number + 1)
        return replace(self, threads=None, cache_tag=None, on_progress=None, stream=stream)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        return self.threads.map(function, items) if self.threads else list(map(function, items))

    def repeat(self, function: Callable[[int, Context], R], count: int, unit: str) -> list[R]:
        alone = replace(self, threads=None, on_progress=None)  # all that a cluster is sent
        results: dict[int, R] = {}

        def once(number: int) -> R:
            return function(number, alone.replicate(number))

        def report(done: int) -> None:
            self.progress(done / count, f"{done:,} of {count:,} {unit}")

        def here(number: int) -> None:
            results[number] = once(number)
            report(len(results))

        if count and self.threads and (address := Host.from_environment().scheduler):
            results |= on_cluster(address, once, count, report)
        self.map(here, [number for number in range(count) if number not in results])
        return [results[number] for number in range(count)]

    def run(self, analysis: Analysis[P, R], dataset: Dataset, params: P) -> R:
        def compute() -> R:
            return analysis.function(dataset, params, replace(self, analysis_name=analysis.name))

        if not (self.cache_tag and analysis.cached):
            return compute()
        return cached(
            result_key(analysis.name, dataset, params, self.seed), self.cache_tag, compute
        )
