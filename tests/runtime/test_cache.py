from dataclasses import replace

import pytest

import taxaloom
from core.base.analysis import Analysis
from core.base.params import Params
from core.runtime import cache
from core.runtime.runner import run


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
    monkeypatch.setattr(cache, "_code_version", lambda: "another")
    assert run(analysis, simulated, Settings()) == 6
    assert any((empty_home / "cache").iterdir())


@pytest.mark.usefixtures("empty_home")
def test_a_cached_result_never_carries_another_users_file_names(counts, tmp_path):
    for name in ("private.csv", "mine.csv"):
        counts.to_csv(tmp_path / name)
        result = taxaloom.network(tmp_path / name, methods="cmimn")
    assert list(result.dataset.inputs) == ["mine.csv"]
