import io

import biom
import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.base.errors import InputError
from core.io.lineage import from_lineages
from tests.helpers import dataset_of, study_of

LINEAGES = {
    "Bacteria;Bacillati;Bacillota;Bacilli;Bacillales;Bacillaceae;Bacillus": (
        "Bacteria,Bacillota,Bacilli,Bacillales,Bacillaceae,Bacillus"
    ),
    "Bacteria;Bacillati;Bacillota": "Bacteria,Bacillota",
    "d__Bacteria|k__Bacillati|p__Bacillota": "Bacteria,Bacillota",
    "Bacteria;Bacteria_none;Fusobacteriota;Fusobacteriia": "Bacteria,Fusobacteriota,Fusobacteriia",
    "cellular organisms;Bacteria;Terrabacteria group;Firmicutes;Bacilli;Bacillales;Bacillaceae;"
    "Bacillus;Bacillus cereus group;Bacillus cereus": (
        "Bacteria,Firmicutes,Bacilli,Bacillales,Bacillaceae,Bacillus,Bacillus cereus"
    ),
    "Bacteria;Cyanobacteriota;Nostocales;Nostocaceae;Nostoc": (
        "Bacteria,Cyanobacteriota,,Nostocales,Nostocaceae,Nostoc"
    ),
    "Bacteria;Actinobacteria;Actinobacteria;Actinobacteridae;Actinomycetales;Corynebacterineae;"
    "Nocardiaceae;Nocardia": (
        "Bacteria,Actinobacteria,Actinobacteria,Actinomycetales,Nocardiaceae,Nocardia"
    ),
    "Bacteria;Gemmatimonadota;BD2-11 terrestrial group;uncultured;uncultured;Zeta": (
        "Bacteria,Gemmatimonadota,BD2-11 terrestrial group,,,Zeta"
    ),
    "D_0__Eukaryota;D_1__Opisthokonta;D_2__Nucletmycea;D_3__Fungi;D_4__Dikarya;D_5__Ascomycota;"
    "D_6__Pezizomycotina;D_7__Eurotiomycetes;D_8__Eurotiales;D_9__Aspergillaceae;"
    "D_10__Penicillium": ("Fungi,Ascomycota,Eurotiomycetes,Eurotiales,Aspergillaceae,Penicillium"),
    "Eukaryota;SAR;Alveolata;Ciliophora;Intramacronucleata": "Eukaryota,Ciliophora",
    "Eukaryota;TSAR;Alveolata;Dinoflagellata;Dinophyceae;Suessiales;Suessiaceae;Polarella;"
    "Polarella_glacialis": (
        "Eukaryota,Alveolata,Dinophyceae,Suessiales,Suessiaceae,Polarella,Polarella_glacialis"
    ),
    "Eukaryota;Alveolata;Dinoflagellata;Syndiniales;Dino-Group-I;Clade-1;Clade-1_X;Clade-1_X_sp.": (
        "Eukaryota,Dinoflagellata,Syndiniales,Dino-Group-I,Clade-1,Clade-1_X,Clade-1_X_sp."
    ),
}


@pytest.mark.parametrize("lineage", LINEAGES)
def test_levels_between_the_ranks_move_no_rank(lineage):
    ranks = ["Kingdom", "Phylum", "Class", "Order", "Family", "Genus", "Species"]
    names = from_lineages(["a"], [lineage]).reindex(columns=ranks, fill_value="").iloc[0]
    assert ",".join(names).rstrip(",") == LINEAGES[lineage]


@given(st.text(st.characters(categories=["Lo", "Ll"]), min_size=1, max_size=9))
def test_valid_utf_8_is_never_taken_for_anything_else(word):
    files = {"t": "sample,OTU1,OTU2\nA,30,2\nB,3,40\n", "m": f"sample,site\nA,_{word}\nB,x\n"}
    assert study_of(files).dataset.metadata["site"]["A"] == f"_{word}"


def dotted(counts, spell):
    return (counts * 7 + 1).map(lambda n: spell(f"{n:,}".replace(",", "."))).to_csv(sep=";")


def test_dots_between_thousands_are_read_though_one_count_has_none(counts):
    text = dotted(counts, lambda own: own.replace(".", "") if own == "1.401" else own)
    assert ";1401;" in text
    np.testing.assert_array_equal(study_of({"t": text}).dataset.values, counts * 7 + 1)


def test_thousands_whose_zeros_were_dropped_are_read_only_when_told(counts):
    text = dotted(counts, lambda own: own.rstrip("0").rstrip(".") if "." in own else own)
    with pytest.raises(InputError, match="counts in the thousands, whose last zeros were dropped"):
        study_of({"t": text})
    true, told = (counts * 7 + 1).to_numpy(), study_of({"t": text}, scale="counts").dataset.values
    np.testing.assert_array_equal(told[true % 1000 > 0], true[true % 1000 > 0])
    assert study_of({"t": text}, scale="other").dataset.values.max() < 1000


@pytest.mark.parametrize("spell", [lambda t: t / 2 + 1, lambda t: (t / 7).round(3)])
def test_true_decimals_raise_no_doubt(counts, spell):
    np.testing.assert_array_equal(dataset_of(spell(counts)).values, spell(counts))


def test_humann_counts_each_pathway_once():
    rows = ["UNMAPPED", "UNINTEGRATED", "UNINTEGRATED|g__A.s__A_b", "PWY-1: one", "PWY-2: two"]
    rows += ["PWY-1: one|g__A.s__A_b", "PWY-1: one|unclassified"]
    text = "# Pathway\tA_Abundance\tB_Abundance\n" + "".join(f"{row}\t1.5\t2\n" for row in rows)
    study = study_of({"t": text})
    assert (study.dataset.size_in_words, study.dataset.samples) == (
        "2 samples and 2 pathways",
        [*"AB"],
    )
    assert study.set_aside == {"UNMAPPED": 3.5, "UNINTEGRATED": 3.5}


@given(st.integers(0, 999), st.booleans())
def test_a_long_table_in_any_order_gives_the_wide_ones_study(seed, drops_zeros):
    rng = np.random.default_rng(seed)
    wide = pd.DataFrame(
        rng.poisson(1, (4, 5)) * 30 + np.eye(4, 5, dtype=int) + np.eye(4, 5, 1, int)
    )
    wide = wide.add_prefix("OTU").add_prefix("S", axis=0).rename_axis(index="Sample", columns="OTU")
    long = wide.stack().rename("Abundance").reset_index().sample(frac=1, random_state=seed)
    long = long.assign(Class=long["Sample"] < "S2", Phylum="P", Genus="G" + long["OTU"])
    study = study_of({"t": long.query("Abundance > 0") if drops_zeros else long}).dataset
    np.testing.assert_array_equal(study.values, wide)
    assert study.metadata.to_dict("list") == {"Class": ["True", "True", "False", "False"]}
    assert study.taxonomy.columns.tolist() == ["Phylum", "Genus"]
    mistyped = long.assign(OTU=[long["OTU"].iloc[0].lower(), *long["OTU"][1:]])
    np.testing.assert_array_equal(study_of({"t": mistyped}).dataset.values, wide)
    with pytest.raises(InputError, match="Line 22 repeats"):
        study_of({"t": pd.concat([long, long[:1]])})


def test_sintax_keeps_the_names_that_it_is_sure_of():
    first = "OTU1;size=9\td:Bacteria(1.00),p:Alpha(0.95),g:Beta(0.41)\t+"
    counts = "sample,OTU1,OTU2\nA,30,2\nB,3,40\n"
    for text in (f"{first}\nOTU2\n", f"{first}\td:Bacteria,p:Alpha\nOTU2\t\t\t\n"):
        taxonomy = study_of({"t": counts, "s": text}).dataset.taxonomy
        assert taxonomy.to_numpy().tolist() == [["Bacteria", "Alpha"], ["", ""]]


def test_a_last_column_of_genera_names_the_rows():
    study = study_of({"t": "b1,b2,b3,Genus\n60,48,9,Bacillus\n3,56,20,NA\n25,57,139,NA\n"}).dataset
    assert (study.samples, study.taxa) == (["b1", "b2", "b3"], ["Bacillus", "NA", "NA (2)"])


def test_namesakes_stay_apart_and_binomials_give_a_genus():
    names = ["Alpha prima", "Alpha_secunda", "[Beta] tertia", "Zeta sp. 4", *["uncultured"] * 2]
    counts = pd.DataFrame(np.arange(30, 54).reshape(4, 6), [*"ABCD"], names)
    study = dataset_of(counts)
    assert study.taxa[-2:] == ["uncultured", "uncultured (2)"]
    assert study.taxonomy["Genus"].tolist() == ["Alpha", "Alpha", "[Beta]", "Zeta", "", ""]


TAXPASTA = {
    "2": ("Bacteria", "superkingdom"),
    "1386": ("Bacteria;Bacillota;Bacillus", "superkingdom;phylum;genus"),
    "1423": ("Bacteria;Bacillota;Bacillus;Bacillus subtilis", "superkingdom;phylum;genus;species"),
}


@pytest.mark.parametrize(("reads", "total"), [((3, 5, 90), 196), ((98, 95, 90), 180)])
def test_taxpasta_counts_each_read_once_as_text_and_as_biom(reads, total):
    text = "taxonomy_id\tlineage\trank_lineage\tA\tB\n0\t\t\t7\t7\n" + "".join(
        f"{taxon}\t{path}\t{ranks}\t{n}\t{n}\n"
        for (taxon, (path, ranks)), n in zip(TAXPASTA.items(), reads, strict=True)
    )
    padded = [
        f"{path};;;".replace("ota;", "ota;;", 1).split(";")[:5] for path, _ in TAXPASTA.values()
    ]
    table = biom.Table(
        np.column_stack([reads, reads]),
        list(TAXPASTA),
        [*"AB"],
        [{"taxonomy": path} for path in padded],
        observation_group_metadata={"ranks": ("csv", "superkingdom;phylum;class;genus;species")},
    )
    with h5py.File(buffer := io.BytesIO(), "w") as file:
        table.to_hdf5(file, "taxpasta==0.7.0")
    for content in (text, buffer.getvalue()):
        study = study_of({"t": content}).dataset
        assert study.values.sum() == total
        assert study.taxonomy.iloc[-1][["Phylum", "Genus"]].tolist() == ["Bacillota", "Bacillus"]


@pytest.mark.parametrize("samples", [1, 8])
def test_ranks_and_scores_beside_the_samples_are_no_samples(samples):
    table = (
        pd.DataFrame(np.eye(8)[:, :samples] / 2 + 1 / 16).add_prefix("S").add_prefix("ASV", axis=0)
    )
    details = {"Kingdom": "B", "Class": "C", "Family": "F", "Species_exact": "", "confidence": 0.9}
    study = study_of({"t": table.assign(**details).rename_axis("ID")}).dataset
    assert (study.n_samples, study.n_taxa) == (samples, 8)
