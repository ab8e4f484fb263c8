import inspect
import pickle
import re
import shutil
import subprocess
import sys
import typing

import pytest

import taxaloom
from core.analyses import COMMANDS
from core.analyses.command import Command
from docs import reference
from tests.helpers import ROOT

FUNCTIONS = {
    n: f for n, f in inspect.getmembers(taxaloom, inspect.isfunction) if n in taxaloom.__all__
}


@pytest.mark.parametrize("path", reference.FILES, ids=lambda path: path.name)
def test_what_is_written_from_the_code_is_current(path):
    assert path.read_text(encoding="utf-8") == reference.FILES[path](), "python -m docs.reference"


def test_every_keyword_is_typed_and_described():
    assert len(FUNCTIONS) >= 21
    for name, function in FUNCTIONS.items():
        for own in inspect.signature(function).parameters.values():
            assert own.kind is not own.VAR_KEYWORD, name
            assert own.annotation not in (own.empty, typing.Any), (name, own.name)
            assert re.search(rf"\b{own.name}[\w, ]*: \w|\b{own.name}: “", function.__doc__), (
                name,
                own.name,
            )
        assert pickle.loads(pickle.dumps(function)) is function
    assert "fdr" in inspect.signature(taxaloom.KeyTaxa.at).parameters


def test_help_is_in_whole_sentences():
    for command in COMMANDS.values():
        of_methods = [o for method in command.methods.values() for o in method.params.options()]
        for option in (*command.options, *of_methods):
            assert re.fullmatch(r"[A-Z“].*[.”]", option.help), option.name
            assert len(option.help.split()) >= 5, option.name


def test_mypy_rejects_a_misspelt_keyword_and_a_wrong_value(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import taxaloom\n"
        "found = taxaloom.select('a.csv', 'b.csv', outcome='status', adjust=['age']).at(fdr=0.1)\n"
        "taxaloom.predict('a.csv', outcome='status', fodls=3)\n"
        "taxaloom.network('a.csv', preset='publishde')\n"
        "found.at(frd=0.1)\n"
    )
    settings = [
        "--config-file",
        str(ROOT / "pyproject.toml"),
        "--cache-dir",
        str(ROOT / ".mypy_cache"),
    ]
    output = subprocess.run(
        [sys.executable, "-m", "mypy", *settings, script], cwd=ROOT, capture_output=True, text=True
    ).stdout
    assert re.findall(r"script.py:(\d): error", output) == ["3", "4", "5"], output


def test_a_misspelt_keyword_is_refused_as_it_runs(simulated):
    with pytest.raises(taxaloom.InputError, match="no setting “fodls”"):
        taxaloom.predict(simulated, outcome="status", fodls=3)
    with pytest.raises(taxaloom.InputError, match="no analysis “neutrl”"):
        taxaloom.ecology(simulated, analysis="neutrl")


def test_the_references_examples_run_and_their_results_show_themselves(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "tests/projects/version_1/project.zip", "taxaloom-project.zip")
    names, results, run = {}, [], Command.run
    monkeypatch.setattr(Command, "run", lambda *given: results.append(run(*given)) or results[-1])
    for code in re.findall(r"```python\n(.*?)```", reference.page(), re.DOTALL):
        exec(code, names)
    assert {type(result) for result in results} == {command.result for command in COMMANDS.values()}
    for result in results:
        assert repr(result) == f"<{type(result).__name__}: {result.summary}>"
        assert "<table" in result._repr_html_()
    assert "&lt;b&gt;" in taxaloom.export(names["study"].noting("<b>"))._repr_html_()
