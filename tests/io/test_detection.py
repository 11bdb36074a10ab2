"""A format from a plugin is read as the built-in ones are."""

import gzip

import pytest

import softeval as se
from softeval.cli import main


@pytest.fixture
def tally(scratch_registry):
    @se.register_format("tally", signature=b"TALLY\n", suffixes=[".tally"])
    def read_tally(file):
        rows = [line.split() for line in file.text.removeprefix("TALLY\n").splitlines()]
        return se.ParsedFile([list(map(len, row)) for row in rows], {"normalize": True})


@pytest.mark.usefixtures("tally")
@pytest.mark.parametrize(
    ("content", "name", "options"),
    [
        (b"TALLY\n||| |\n| |\n| |||", "p.csv", {}),
        (gzip.compress(b"TALLY\n||| |\n| |\n| |||", mtime=0), "p", {}),
        (b"||| |\n| |\n| |||", "p.TALLY", {}),
        (b"||| |\n| |\n| |||", "p.txt", {"format": "tally"}),
    ],
)
def test_by_signature_suffix_or_name(content, name, options, read):
    assert read(content, name, **options).memberships()[:, 0].tolist() == [0.75, 0.5, 0.25]


@pytest.mark.usefixtures("tally")
def test_the_commands_take_it(tmp_path, capsys):
    (tmp_path / "p").write_text("TALLY\n||| |\n| |\n| |||")
    assert main(["inspect", str(tmp_path / "p")]) == 0
    assert "tally" in capsys.readouterr().out


def test_an_unknown_format_lists_the_known_ones(read):
    with pytest.raises(se.InputError, match=r"unknown format 'tally'.*anndata.*xlsx"):
        read("1\n2", format="tally")


def test_a_failing_parser_gives_one_line(scratch_registry, read):
    se.register_format("broken", signature=b"BROKEN")(lambda file: file.data[100])
    with pytest.raises(se.InputError, match="no broken file, or it is damaged"):
        read("BROKEN")
