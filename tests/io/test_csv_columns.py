"""The columns that Arrow parses are those of the rows that the csv module gives."""

import random

import pytest

import softeval as se
from softeval.inputs.drafts import Source
from softeval.inputs.tables.sheets import table_in
from softeval.io import csv_columns
from softeval.io.files import RawFile
from softeval.io.formats.delimited import read_delimited

N_TEXTS = 150
USUAL = [["0.25", "0.5", "1"], ["0,25", "1"], ["1", "20", "0"], ["oak", "elm"], ['"a b"', '"c"']]
ODD = [
    *("", " ", "\xa0", '""', '" "', "NA", "007", "-3", "+2", "1e3", "inf", "0x1F", "9" * 20),
    *(" oak ", ' "oak" ', "é", "#1f77b4", '"#"', '5" disk', '"x', '"x"y', '"a""b"', '"a,;  b"'),
    *('"a\nb"', '"a\n\n# b"', '"a\r\nb"'),
]
ODD_LINES = [
    "",
    "  ",
    "# note",
    '# a,"b',
    "#",
    '""',
    "{s}",
    "{s}{s}{s}{s}",
    "1",
    "{row}{s}",
    " {row} ",
]


def random_text(rng, separator):
    pools = rng.choices(USUAL, k=rng.randint(1, 3))
    lines = [separator.join("abc"[: len(pools)])]
    for _ in range(rng.randint(3, 8)):
        row = separator.join(rng.choice(ODD if rng.random() < 0.07 else pool) for pool in pools)
        odd = rng.choice(ODD_LINES).format(s=separator, row=row)
        lines.append(odd if rng.random() < 0.15 else row)
    end = rng.choice(["\n", "\r\n", "\r"])
    return end.join(lines) + rng.choice(["", end, end * 2])


def outcome(sheet, options):
    try:
        table = table_in(sheet, options, Source())
    except se.InputError as error:
        return str(error)
    return [list(map(repr, column.tolist())) for _, column in table.items()]


@pytest.fixture(params=["whole", "line by line"])
def any_pieces(request, monkeypatch):
    """Small texts are cut as only large ones would be."""
    if request.param != "whole":
        pieces = csv_columns._pieces
        monkeypatch.setattr(csv_columns, "_pieces", lambda data, size: pieces(data, 0))


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_columns_agree_with_rows(separator, any_pieces):
    rng, n_tables = random.Random(separator), 0
    for _ in range(N_TEXTS):
        data = random_text(rng, separator).encode()
        options = {"sep": separator, "header": True, "missing": rng.choice(["error", "any"])}
        file = RawFile(data=data, suffix=".csv", stored_size=len(data), options=options)
        sheet = read_delimited(file).data
        expected = outcome(sheet._replace(columns=None), options)
        assert outcome(sheet, options) == expected, (data, options)
        n_tables += isinstance(expected, list)
    assert n_tables > N_TEXTS / 4


def test_a_missing_label_is_kept_below_a_stray_separator(read):
    with pytest.raises(se.InputError, match="line 4"):
        read('label\noak;\nelm\n""\noak\n', sep=";")


def test_a_cut_changes_no_name(any_pieces, read):
    found = read("id,label\na,oak\n\ufeffa,elm\nb,\xa0oak\n")
    assert (found.ids, found.labels.tolist()) == (("a", "\ufeffa", "b"), [1, 0, 1])


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ('"elm\n"oak"', "line 1003 is not valid"),
        ('"elm"s', "line 1002 is not"),
        ('"elm', "not valid"),
    ],
)
def test_a_late_quote_swallows_no_row(last, message, read):
    with pytest.raises(se.InputError, match=message):
        read("label\n" + '"oak"\n"elm"\n' * 500 + last + "\n")


def test_late_rows_of_other_lengths_keep_their_places(read):
    labels = [row % 7 for row in range(600_000)]
    lines = [f"{row},{label}" for row, label in enumerate(labels)]
    for row in (500, 550_000, 599_999):
        lines[row] = f"\n# checked\n  \n{lines[row]},,"
    found = read("id,label\n" + "\n".join(lines))
    assert (found.labels.tolist(), found.ids) == (labels, tuple(range(600_000)))
