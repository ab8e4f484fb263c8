import gzip
import struct
import tracemalloc
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import taxaloom
from core.base.errors import InputError
from tests.helpers import study_of

FILES = Path(__file__).parent / "r_files"
PLAIN = gzip.decompress((FILES / "phyloseq.rds").read_bytes())
HEADER = b"X\n" + struct.pack(">3i", 2, 0x40000, 0x20300)


@pytest.mark.parametrize("name", ["phyloseq.rds", "experiment.rds", "workspace.RData"])
def test_each_kind_of_object_gives_the_study_that_r_saved(name):
    study = taxaloom.read(FILES / name)
    assert (study.samples[0], study.taxa[-1]) == ("S1", "ASV6")
    np.testing.assert_array_equal(study.values, (np.arange(1, 49) * 37 % 101).reshape(6, 8).T)
    assert study.metadata.loc["S1"].tolist() == ["Nîmes", 6.5, "FALSE", 1, "2024-03-01"]
    assert study.metadata["site"]["S2"] == "北京"
    assert pd.isna([study.metadata["site"]["S3"], study.metadata["pH"]["S2"]]).all()
    assert study.taxonomy["Genus"].tolist() == [*"ABCDE", ""]
    if name != "experiment.rds":
        assert study.with_taxa(np.array([0, 4])).tree.newick() == "(ASV1:1.5,ASV5:4.25);\n"


def test_other_classes_are_named():
    assert len(taxaloom.inspect(FILES / "workspace.RData")["skipped"]) == 2
    with pytest.raises(InputError, match=r"model\.rds: .*class “lm”\. Save a phyloseq"):
        taxaloom.read(FILES / "model.rds", FILES / "phyloseq.rds")


@given(st.integers(14, len(PLAIN) - 1))
def test_a_file_cut_anywhere_is_refused(end):
    with pytest.raises(InputError, match="damaged"):
        study_of({"ps.rds": PLAIN[:end]})


@given(st.integers(0, len(PLAIN) - 1), st.sampled_from([0, 1, 16, 19, 21, 127, 238, 255]))
def test_a_changed_byte_is_read_or_refused_in_little_memory(place, byte):
    tracemalloc.start()
    try:
        with suppress(InputError):
            study_of({"ps.rds": PLAIN[:place] + bytes([byte]) + PLAIN[place + 1 :]})
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def compact_sequence(length):
    name = struct.pack(">4i", 2, 1, 9, 14) + b"compact_intseq" + struct.pack(">i", 254)
    return struct.pack(">i", 238) + name + struct.pack(">2i3di", 14, 3, length, 1, 1, 254)


@pytest.mark.parametrize(
    "body",
    [
        struct.pack(">2i", 16, 2**31 - 1),
        struct.pack(">2i", 21, 2**31 - 1) + struct.pack(">i", 254),
        struct.pack(">2i", 19, 1) * 100_000,
        compact_sequence(2e9),
    ],
    ids=["texts", "bytecode", "nesting", "sequence"],
)
def test_no_stated_length_or_depth_is_believed(body):
    with pytest.raises(InputError, match=r"limit|damaged"):
        study_of({"ps.rds": HEADER + body})
