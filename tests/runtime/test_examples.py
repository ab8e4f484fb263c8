import pytest

import taxaloom
from core.base.errors import InputError
from tests.helpers import file_server

pytestmark = pytest.mark.usefixtures("empty_home")


@pytest.mark.parametrize(("rank", "taxa"), [("phylum", 38), ("class", 99), ("order", 189)])
def test_the_potato_study_is_downloaded_once(shared, monkeypatch, rank, taxa):
    files = {path.name: path.read_bytes() for path in (shared / "data/potato/original").iterdir()}
    with file_server(files) as (address, asked):
        monkeypatch.setenv("TAXALOOM_EXAMPLES_URL", address)
        for _ in range(2):
            assert taxaloom.example(f"potato-{rank}").n_taxa == taxa
    commit = "solislemuslab/CMIMN/3ce11ff26803f7ed09f9d693001d5016cdf5ad50"
    assert asked == [f"/{commit}/Evaluation/data/{rank}/da_{rank}_count_scabpit.csv"]


def test_an_altered_or_missing_download_is_refused(monkeypatch, empty_home):
    with file_server({"da_order_count_scabpit.csv": b"a,b\n1,2\n"}) as (address, _):
        monkeypatch.setenv("TAXALOOM_EXAMPLES_URL", address)
        with pytest.raises(InputError, match="not the published file"):
            taxaloom.example("potato-order")
        with pytest.raises(InputError, match="Could not download"):
            taxaloom.example("potato-class")
    assert not any((empty_home / "examples").iterdir())


def test_the_vaginal_study_arrives_as_one_table_with_its_published_parts(shared, monkeypatch):
    files = {path.name: path.read_bytes() for path in (shared / "data/vaginal").iterdir()}
    with file_server(files) as (address, _):
        monkeypatch.setenv("TAXALOOM_EXAMPLES_URL", address)
        study = taxaloom.example("vaginal")
        assert taxaloom.example("vaginal-hickey").n_samples == 457
        assert taxaloom.example("valencia").n_samples == 13
    assert study.n_taxa == 199
    sizes = study.metadata["part"].value_counts().to_dict()
    assert sizes == {"train": 7935, "tune": 2641, "holdout": 2655}
