from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pytest

import taxaloom
from core.base.analysis import Analysis
from core.base.params import Params
from core.runtime import cache
from core.runtime.runner import run
from core.runtime.serialization import deserialize, serialize


class Settings(Params):
    level: float = 1


def test_the_key_covers_content_settings_seed_and_code(simulated, empty_home, monkeypatch):
    calls = []
    analysis = Analysis("count", lambda *_: calls.append(1) or len(calls), Settings)
    assert run(analysis, simulated, Settings()) == 1
    assert run(analysis, replace(simulated, inputs={}), Settings(level=1.0)) == 1
    assert run(analysis, replace(simulated, values=simulated.values + 1), Settings()) == 2
    assert run(analysis, simulated, Settings(level=2)) == 3
    assert run(analysis, simulated, Settings(), seed=9) == 4
    assert run(analysis, simulated, Settings(), cache=False) == 5
    monkeypatch.setattr(cache, "code_version", lambda: "another")
    assert run(analysis, simulated, Settings()) == 6
    assert any((empty_home / "cache").iterdir())


@pytest.mark.usefixtures("empty_home")
def test_a_cached_result_never_carries_another_users_file_names(counts, tmp_path):
    for name in ("private.csv", "mine.csv"):
        counts.to_csv(tmp_path / name)
        result = taxaloom.network(tmp_path / name, methods="cmimn")
    assert list(result.dataset.inputs) == ["mine.csv"]


def counting(calls):
    return Analysis("count", lambda *_: calls.append(1) or np.arange(20_000), Settings)


@pytest.mark.parametrize("pattern", ["*.val", "cache.db"])
def test_a_damaged_entry_or_index_is_computed_again(simulated, empty_home, caplog, pattern):
    calls = []
    run(counting(calls), simulated, Settings())
    (file,) = empty_home.rglob(pattern)
    file.write_bytes(b"?" * 90 + file.read_bytes()[90:-9] + b"?" * 9)
    assert run(counting(calls), simulated, Settings()).tolist() == list(range(20_000))
    assert len(calls) == 2
    assert "damaged" in caplog.text or "delete the folder" in caplog.text


def test_the_cache_keeps_to_its_cap(simulated, empty_home, monkeypatch):
    monkeypatch.setenv("TAXALOOM_CACHE_GB", "0.001")
    for seed in range(30):
        run(counting([]), simulated, Settings(), seed=seed)
    assert 0 < sum(file.stat().st_size for file in empty_home.rglob("*.val")) <= 10**6


@dataclass(frozen=True)
class Result:
    parts: list

    @cached_property
    def view(self):
        return "shown"


class Visitor:
    """Looks at a result at the moment when it is being stored."""

    def __reduce__(self):
        return str, (self.result.view,)


def test_a_result_can_be_looked_at_while_it_is_being_stored():
    visitor = Visitor()
    visitor.result = Result([visitor])
    visitor.result.__dict__["seen"] = True
    assert vars(deserialize(serialize(visitor.result))) == {"parts": ["shown"]}
