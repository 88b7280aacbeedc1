"""Wide species tables: labels, orientation, summaries and classes."""

from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest

import ordilab as ol
from ordilab.exceptions import Cause, collect_warnings
from ordilab.io.readers import File, read_file
from tests.assertions import expect_error
from tests.io.readers import answers
from tests.io.readers.samples import CLEAN, assert_clean

RELEVES = "Species,Layer,1,2,3\nAcer campestre,3,4,,2B\nAcer campestre,6,+,r,3\nPoa annua,6,2a,2m,\n"


def get_choices(path, **options):
    return answers.get_choices(ol.read_species, path, **options)


def append_column(text, cells):
    return "".join(f"{line},{cell}\n" for line, cell in zip(text.splitlines(), cells, strict=True))


@pytest.mark.parametrize("label", ["Total", "SUM", "Grand total"])
def test_named_totals_are_left_out_with_a_warning(write_text, label):
    text = append_column(CLEAN, [label, 4.5, 3, 5.25, 6]) + f"{label},7.5,5,6.25,18.75\n"
    with collect_warnings() as warnings:
        assert_clean(ol.read_species(write_text(text)))
    assert len(warnings) == 2


@pytest.mark.parametrize(
    ("row", "label"),
    [("Total,9,9,9", "Total"), ("Yhteensä,7.5,5,6.25", "Yhteensä"), (",7.5,5,6.25", "row 6")],
)
def test_total_with_one_sign_is_a_question(write_text, row, label):
    path = write_text(f"{CLEAN}{row}\n")
    assert get_choices(path) == [{"drop": [label]}, {"keep": [label]}]
    assert_clean(ol.read_species(path, drop=[label]))
    assert len(ol.read_species(path, keep=[label])) == 5


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("plot_id", [17, 4, 9, 12]),
        ("Year", [2020] * 4),
        ("observer", list("xyxy")),
        ("mown", ["yes", "no"] * 2),
    ],
)
def test_column_of_site_data_is_a_question(write_text, heading, cells):
    path = write_text(append_column(CLEAN, [heading, *cells]))
    assert get_choices(path)[0] == {"drop": [heading]}
    assert_clean(ol.read_species(path, drop=heading))


def test_serial_numbers_are_never_a_species(write_text):
    dune = ol.datasets.dune()[0].rename(index="P{}".format)
    assert get_choices(write_text(dune.assign(X=range(1, 21)).to_csv()))[0] == {"drop": ["X"]}
    numbered = ol.read_species(write_text(dune.reset_index().rename(index=lambda row: row + 1).to_csv()))
    pd.testing.assert_frame_equal(numbered, dune, check_dtype=False, check_names=False)


def test_first_column_of_numbers_is_labels_data_or_a_question(write_text):
    dune = ol.datasets.dune()[0]
    assert ol.read_species(write_text(dune.rename_axis("Meadow").to_csv())).shape == (20, 30)
    with pytest.warns(ol.DataWarning):
        assert ol.read_species(write_text(dune.to_csv(index=False))).shape == (20, 30)
    shuffled = dune.set_axis(pd.Index(np.arange(20) * 7 % 23 + 100, name="Meadow"))
    assert get_choices(write_text(shuffled.to_csv())) == [{"label_column": "Meadow"}, {"label_column": False}]


@pytest.mark.parametrize("name", ["bryce", "dune", "vare", "estuary"])
@pytest.mark.parametrize(
    "options", [{}, {"sep": " ", "quoting": 2, "index_label": False}], ids=["pandas", "R"]
)
def test_table_with_unheaded_labels_raises_no_question(write_text, name, options):
    species = getattr(ol.datasets, name)()[0].rename_axis(None)
    actual = ol.read_species(write_text(species.to_csv(**options)))
    pd.testing.assert_frame_equal(actual, species, check_dtype=False, check_names=False)


def test_small_table_without_zeros_is_not_records(write_text):
    assert ol.read_species(write_text("site,a,b,c\nA,1,2,3\nB,1,3,1\nC,2,2,1\nD,2,3,2\n")).shape == (4, 3)


@pytest.mark.parametrize(
    ("text", "likeliest"),
    [
        (",Poa,Carex\nNorth,1,2\nSouth,3,0\n", "rows"),
        (",S1,S2\nPoaann,1,2\nCarnig,3,0\n", "columns"),
        (",North,South\nPoa annua,1,2\nCarex nigra,3,0\n", "columns"),
        ("Species,Poa,Carex\nS1,1,2\nS2,3,0\n", "columns"),
        ("Plot,1,2\nPoaann,1,2\nCarnig,3,0\n", "rows"),
    ],
)
def test_weak_or_conflicting_orientation_is_a_question(write_text, text, likeliest):
    choices = get_choices(write_text(text))
    assert (choices[0], len(choices)) == ({"sites": likeliest}, 2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("site,a,b\nA,x,\nB,X,x\nC,,x\n", [[1, 0], [1, 1], [0, 1]]),
        ("site,a,b\nA,tak,nie\nB,tak,tak\nC,nie,tak\n", [[1, 0], [1, 1], [0, 1]]),
        ("site,a,b\nA,D,\nB,F,R\nC,O,A\n", [[5, 0], [3, 1], [2, 4]]),
        ("site,a,b\nA,40,\nB,+,r\nC,15,3\n", [[40, 0], [0.5, 0.1], [15, 3]]),
    ],
    ids=["ticks", "Polish", "DAFOR", "percent with codes"],
)
def test_first_choice_gives_values_to_classes(write_text, text, expected):
    path = write_text(text)
    table = ol.read_species(path, sites="rows", **get_choices(path, sites="rows")[0])
    assert table.to_numpy().tolist() == expected


def test_single_blank_is_a_question(write_text):
    path = write_text(CLEAN.replace(",0,", ",9,").replace(",0.25", ","))
    assert get_choices(path) == [{"blanks": "absent"}, {"blanks": "missing"}]


def test_blanks_beside_zeros_are_a_question(write_text):
    path = write_text(CLEAN.replace("B,0", "B,"))
    assert get_choices(path) == [{"blanks": "absent"}, {"blanks": "missing"}]
    assert_clean(ol.read_species(path, blanks="absent"))
    with pytest.warns(ol.DataWarning):
        assert np.isnan(ol.read_species(path, blanks="missing").loc["B", "Poa"])


@pytest.mark.parametrize(
    ("repeats", "acer"),
    [("max", [62.5, 0.1, 37.5]), ("sum", [63, 0.1, 57.5]), ("overlap", [62.6875, 0.1, 50])],
)
def test_braun_blanquet_layers_are_merged_by_rule(write_text, repeats, acer):
    table = ol.read_species(write_text(RELEVES), cover_scale="braun-blanquet", repeats=repeats)
    assert table.to_dict("list") == {"Acer campestre": acer, "Poa annua": [10, 4, 0]}
    assert table.index.tolist() == ["1", "2", "3"]


def test_cover_scale_and_layer_rule_are_never_assumed(write_text):
    path = write_text(RELEVES)
    assert get_choices(path) == [{"cover_scale": "braun-blanquet"}, {"cover_scale": "ordinal"}]
    assert {"repeats": "separate"} in get_choices(path, cover_scale="ordinal")
    table = ol.read_species(path, cover_scale="ordinal", repeats="separate")
    assert table.loc["1"].to_dict() == {"Acer campestre [3]": 8, "Acer campestre [6]": 2, "Poa annua": 5}


def test_domin_and_custom_scales(write_text):
    domin = ol.read_species(write_text("site,a,b\nA,10,+\nB,4,0\n"), cover_scale="domin")
    assert domin.sum().tolist() == [102.5, 0.1]
    path = write_text("site,a,b\nA,D,r\nB,F,\nC,D,D\n")
    assert ol.read_species(path, cover_scale={"D": 5, "F": 3, "R": 1}).sum().tolist() == [13, 6]
    with expect_error(Cause.AMBIGUOUS_FILE, labels=["r"]):
        ol.read_species(path, cover_scale={"D": 5, "F": 3})


def test_repeated_site_labels_are_a_question(write_text):
    path = write_text(CLEAN.replace("D,", "A,"))
    with expect_error(Cause.AMBIGUOUS_FILE, labels=["A"]):
        ol.read_species(path)
    assert ol.read_species(path, repeated_sites="separate").index[-1] == "A (2)"
    assert ol.read_species(path, repeated_sites="sum").loc["A"].tolist() == [3.5, 2, 5]


def test_clean_random_tables_seldom_raise_a_question():
    rng = np.random.default_rng(0)
    question_count = 0
    for _ in range(100):
        site_count, species_count = rng.integers(4, 30), rng.integers(3, 25)
        counts = rng.poisson(rng.lognormal(0, 1.5, species_count), (site_count, species_count))
        table = pd.DataFrame(counts, columns=[letter * 4 for letter in ascii_lowercase[:species_count]])
        outcome = read_file(File("t.csv", table.to_csv().encode()), "species")
        if outcome.error:
            question_count += 1
        else:
            np.testing.assert_array_equal(outcome.table, counts)
    assert question_count <= 2


@pytest.mark.parametrize("sites", ["rows", "columns"])
def test_site_variable_after_the_scientific_names_leads_to_a_question(write_text, sites):
    names = ["Poa annua", "Carex nigra", "Salix repens", "Acer rubrum", "Feuchte"]
    table = pd.DataFrame([[0, 2, 1, 0, 3], [4, 0, 1, 2, 2], [1, 3, 0, 5, 4]], list("ABC"), names)
    path = write_text((table if sites == "rows" else table.T).to_csv())
    assert get_choices(path, sites=sites)[0] == {"drop": ["Feuchte"]}
    assert ol.read_species(path, sites=sites, keep="Feuchte").shape == (3, 5)


def test_summary_states_which_columns_were_taken_as_species(write_text):
    path = write_text("site,Poa,Feuchte,Carex\nA,0,3,2\nB,4,2,0\nC,1,4,3\nD,2,1,7\n")
    with collect_warnings() as warnings:
        summary = " ".join(repr(ol.ca(ol.read_species(path))).split())
    assert "from 'Poa' to 'Carex' as a species, including 'Feuchte'" in summary
    assert not warnings
