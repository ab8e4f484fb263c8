import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import taxaloom
from core.base.errors import InputError
from core.io.batches import sample_names
from core.study.ranks import at_rank
from tests.helpers import study_of

SPECIES = ["Alpha prima", "Alpha secunda", "Beta tertia"]


def kraken(reads, minimizers=""):
    """Five more reads stop at each genus, and the last species has a strain."""
    a, b, c = reads
    whole = a + b + c + 10
    lines = [
        (7, 7, "U", 0, "unclassified"),
        (whole, 0, "R", 0, "root"),
        (whole, 0, "R2", 1, "Bacteria"),
        (whole, 0, "K", 2, "Bacillati"),
        (whole, 0, "P", 3, "Bacillota"),
        (a + b + 5, 5, "G", 4, "Alpha"),
        (a, a, "S", 5, SPECIES[0]),
        (b, 0, "G1", 5, "Alpha group"),
        (b, b, "S", 6, SPECIES[1]),
        (c + 5, 5, "G", 4, "Beta"),
        (c, 0, "S", 5, SPECIES[2]),
        (c, c, "S1", 6, "Beta tertia K-12"),
    ]
    return "".join(
        f"  1.00\t{clade}\t{own}\t{minimizers}{code}\t{number}\t{'  ' * depth}{name}\n"
        for number, (clade, own, code, depth, name) in enumerate(lines)
        if clade
    )


def listed(header, line, footer=""):
    def write(reads):
        rows = [
            line.format(name=name, genus=name.split()[0], joined=name.replace(" ", "_"), reads=n)
            for name, n in zip(SPECIES, reads, strict=True)
            if n
        ]
        return "\n".join([header, *rows, footer])

    return write


def metaphlan(header, middle):
    def write(reads):
        clades = {"k__Bacteria": sum(reads)}
        for name, n in zip(SPECIES, reads, strict=True):
            genus = f"k__Bacteria|g__{name.split()[0]}"
            clades |= {genus: clades.get(genus, 0) + n, f"{genus}|s__{name}": n}
        return header + "".join(f"{clade}\t{middle}{n}\n" for clade, n in clades.items() if n)

    return write


TOOLS = {
    "kraken": kraken,
    "kraken with minimizers": lambda reads: kraken(reads, "9\t8\t"),
    "kraken on windows": lambda reads: kraken(reads).replace("\n", "\r\n").encode("utf-8-sig"),
    "kraken from a spreadsheet": lambda reads: (
        "Sample one\n" + kraken(reads).replace("\t7\t", "\t7.0\t").replace("\n", "\t\n \n")
    ),
    "bracken": listed(
        "name\ttaxonomy_id\ttaxonomy_lvl\tkraken_assigned_reads\tadded_reads\tnew_est_reads\t"
        "fraction_total_reads",
        "{name}\t1\tS\t1\t1\t{reads}\t0.5",
    ),
    "metaphlan 2": metaphlan("#SampleID\tMetaphlan2_Analysis\n", ""),
    "metaphlan 4": metaphlan(
        "A title\n#mpa_vJan21\n#metaphlan a,b\n#99 reads processed\n#SampleID\tMetaphlan_Analysis\n"
        "#clade_name\tNCBI_tax_id\trelative_abundance\tadditional_species\n",
        "2|3\t",
    ),
    "mpa style": metaphlan("", ""),
    "motus": listed(
        "# git tag version 3.1.0 | motus version 3.1.0\n# call: motus profile -c\n"
        "#consensus_taxonomy\tunnamed sample",
        "{name} [ref_mOTU_v3_00001]\t{reads}",
        "Gamma nulla [ref_mOTU_v3_00002]\t0\nunassigned\t3",
    ),
    "kaiju": listed(
        "file\tpercent\treads\ttaxon_id\ttaxon_name",
        "out.tsv\t1.5\t{reads}\t1\t{name}",
        "out.tsv\t1\t4\tNA\tcannot be assigned to a (non-viral) species\n"
        "out.tsv\t1\t9\tNA\tunclassified",
    ),
    "emu": listed(
        "tax_id\tabundance\tspecies\tgenus\tphylum\tclade\tsuperkingdom\testimated counts",
        "1\t0.5\t{name}\t{genus}\tBacillota\tTerrabacteria group\tBacteria\t{reads}",
        "unassigned\t0.0\t\t\t\t\t\t4",
    ),
}
READS = [(40, 0, 300), (5, 120, 60), (5, 120, 60)]


def batch(tool, reads=READS):
    return {f"run7_S{n}.report.txt": TOOLS[tool](own) for n, own in enumerate(reads, start=1)}


@pytest.mark.parametrize("tool", TOOLS)
@given(st.lists(st.tuples(*[st.integers(0, 9999)] * 3).filter(any), max_size=3))
def test_each_tools_files_give_the_reads_of_each_species(tool, more):
    reads = [*READS, *more]
    study = study_of(batch(tool, reads)).dataset
    assert study.samples == [f"S{n + 1}" for n in range(len(reads))]
    assert study.taxonomy["Genus"].tolist() == ["Alpha", "Alpha", "Beta"]
    np.testing.assert_array_equal(study.values, reads)


def test_krakens_reads_that_stop_at_a_genus_count_there_and_bacillati_is_no_rank():
    study = study_of(batch("kraken"))
    assert at_rank(study.dataset, "genus").values[0].tolist() == [45, 305]
    assert study.dataset.taxonomy.iloc[0].tolist() == ["Bacteria", "Bacillota", "Alpha", SPECIES[0]]
    assert study.set_aside == {"unclassified": 21}
    assert f"({21 / (21 + np.sum(READS) + 30):.1%} of the total)" in " ".join(study.dataset.notes)


@pytest.mark.parametrize(
    ("files", "known", "names"),
    [
        (["a_1_db.tsv", "a_10_db.tsv"], [], ["a_1", "a_10"]),
        (["a_1_db.tsv", "a_10_db.tsv"], ["1", "10"], ["1", "10"]),
        (["gut_A.k2.txt.gz", "gut_B.k2.txt"], ["gut_A"], ["gut_A", "gut_B"]),
        (["all/A/report.txt", "all/B/report.txt"], [], ["A", "B"]),
        (["S1.report.txt"], [], ["S1"]),
    ],
)
def test_a_sample_is_named_after_its_file_as_the_metadata_spells_it(files, known, names):
    assert sample_names(files, known) == names


def test_metaphlan_2_counts_by_species_since_only_some_have_a_strain():
    files = {
        n: own + "k__Bacteria|g__Alpha|s__Alpha prima|t__GCF_1\t5\n"
        for n, own in batch("metaphlan 2").items()
    }
    files["run7_S4.report.txt"] = "#SampleID\tMetaphlan2_Analysis\nunclassified\t100.0\n"
    np.testing.assert_array_equal(study_of(files).dataset.values, [*READS, (0, 0, 0)])


def test_two_tools_or_ranks_need_a_choice():
    by_genus = TOOLS["bracken"](READS[0]).replace("\tS\t", "\tG\t")
    files = batch("bracken") | {"odd.tsv": by_genus}
    with pytest.raises(InputError, match=r"^odd\.tsv: .*by genus, but “run7_S1.*by species"):
        study_of(files)
    assert study_of(files, roles={"Bracken tables by genus": "ignore"}).dataset.n_samples == 3
    with pytest.raises(InputError, match=r"^odd\.tsv: .*Kraken reports, but"):
        study_of(batch("emu") | {"odd.tsv": kraken(READS[0])})


@pytest.mark.parametrize("end", [-36, -44, -90])
def test_a_report_that_was_cut_short_is_refused(end):
    with pytest.raises(InputError, match=r"^cut\.txt: (It begins as|Its lines)"):
        study_of(batch("kraken") | {"cut.txt": kraken(READS[1])[:end]})


def test_a_providers_folder_is_read_whole_and_earlier_results_in_it_are_not(tmp_path):
    others = {
        "metadata.csv": pd.DataFrame({"id": ["S1", "S2", "S3"], "site": [*"aab"]}).to_csv(),
        "raw/S1.fastq.gz": "never opened",
        "raw/reads": "@read\nACGTACGTAC\n+\nIIIIIIIIII\n",
        "kraken.log": "12 sequences, 3 classified\n14 sequences, 5 classified\n",
        "notes.txt": "Thank you",
        "empty.tsv": "",
        "._metadata.csv": "\0",
        "settings.json": '{"threads": 4}',
    }
    for name, text in (batch("kraken") | others).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    found = taxaloom.inspect(tmp_path)
    assert (found["samples_with_metadata"], found["n_taxa"], len(found["skipped"])) == (3, 3, 7)
    taxaloom.save(taxaloom.export(tmp_path), tmp_path / "results")
    assert taxaloom.inspect(tmp_path) == found
