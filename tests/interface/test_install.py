"""The package, installed away from its source."""

import ast
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pandas as pd
import pytest

from tests.browser.driver import PAGES, Visit
from tests.helpers import ROOT, app_server

pytestmark = pytest.mark.install


def call(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, text=True, stdout=subprocess.PIPE).stdout


@pytest.fixture
def scripts(tmp_path):
    """A new environment that borrows this one's libraries, but not its link to the source."""
    venv.create(folder := tmp_path / "environment", with_pip=True)
    libraries = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin"


@pytest.fixture
def source(tmp_path):
    """A repository of the working tree, without what git ignores."""
    listed = call("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tmp_path / "source" / name)
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for step in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "Test")):
        call("git", *step, cwd=tmp_path / "source")
    return tmp_path / "source"


def test_the_installed_command_runs_and_draws(scripts, source, browser, tmp_path):
    call(sys.executable, "-m", "build", "--wheel", cwd=source)
    installed = []
    for origin in (f"git+{source.as_uri()}", *source.glob("dist/*.whl")):
        call(
            scripts / "pip", "install", "-q", "--no-deps", "--force-reinstall", origin, cwd=tmp_path
        )
        (record,) = scripts.parent.glob("lib/*/site-packages/taxaloom-*/RECORD")
        installed.append({line for line in record.read_text().split() if "dist-info" not in line})
    assert installed[0] == installed[1]
    shutil.rmtree(source)
    assert {line.split("/")[0] for line in installed[0]} == {"taxaloom", ".."}  # and the command
    for name in ("core", "modules", "app"):
        (tmp_path / f"{name}.py").write_text("OWNER = 'user'")
    script = (
        "import core, taxaloom; print(core.OWNER, taxaloom.example().n_taxa, taxaloom.__file__)"
    )
    assert call(scripts / "python", "-c", script, cwd=tmp_path).startswith(
        f"user 60 {scripts.parent}"
    )

    call(scripts / "taxaloom", "example", "simulated", cwd=tmp_path)
    call(scripts / "taxaloom", "network", "simulated_counts.csv", "--out", "out", cwd=tmp_path)
    reported = pd.read_csv(tmp_path / "out/edges.csv")["reported"].sum()

    # It has no Jupyter's copy of the widget's script, for which shinywidgets would ask a CDN.
    with app_server(command=[scripts / "taxaloom"], cwd=tmp_path) as (address, _):
        visit = Visit(browser, address)
        visit.load(tmp_path / "simulated_counts.csv")
        visit.run()
        visit.draws_edges(reported)
        for tabs in PAGES:
            visit.open_page(*tabs)
        assert visit.problems == []
        visit.page.close()


def test_every_library_that_the_source_imports_is_required():
    packages = ("app", "core", "modules", "taxaloom")
    imported = set()
    for file in (ROOT / "app.py", *(f for name in packages for f in (ROOT / name).rglob("*.py"))):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported.add(getattr(node, "module", node.names[0].name).partition(".")[0])
    for_clusters = {"distributed", "cloudpickle"}
    required = re.findall(r"^[\w-]+", (ROOT / "requirements.txt").read_text().lower(), re.M)
    owners = packages_distributions()
    for name in imported - {*packages, *sys.stdlib_module_names, *for_clusters}:
        assert {owner.lower().replace("_", "-") for owner in owners[name]} & {*required}, name
