"""Even a tiny text, in which statistics tell nothing, is decoded as it was saved."""

import pytest

import softeval as se

WORDS = [
    "é",
    "ß",
    "Müller",
    "caffè",
    "€5",
    "25°",
    "½",
    "“x”",
    "Ω",
    "∅",
    "日本",
    "+AGE-",
    "\x1b[31mred",
]
ENCODERS = {
    **{name: (name, "") for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")},
    "utf-16-be": ("utf-16-be", "\ufeff"),
}


@pytest.mark.parametrize("encoding", ENCODERS)
@pytest.mark.parametrize(
    "shape", ["label\nb\n{}\n", "label\nb\n{}", "# coding: koi8-r\nlabel\n{}\nb"]
)
def test_labels_are_as_they_were_saved(encoding, shape, read):
    codec, mark = ENCODERS[encoding]
    for word in WORDS:
        if word.encode(codec, "ignore").decode(codec) == word:
            found = read((mark + shape.format(word)).encode(codec), sep=",")
            assert set(found.clusters) == {"b", word}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_may_come_late(encoding, read):
    content = "label\n" + "a\nb\n" * 100_000 + "é\nè\n"
    assert read(content.encode(encoding)).clusters == ("a", "b", "è", "é")


@pytest.mark.parametrize("options", [{}, {"encoding": "utf-8"}, {"encoding": "ascii"}])
def test_bytes_that_cannot_be_decoded_never_become_one_label(options, read):
    with pytest.raises(se.InputError, match="not in the encoding"):
        read(b"label\na\x81\na\x8d\n", **options)


def test_a_named_encoding(read):
    words = ("жук", "шип")
    assert read("\n".join(["label", *words]).encode("cp1251"), encoding="cp1251").clusters == words
    assert read("label\né\nb\n".encode("utf-8-sig"), encoding="utf-8").clusters == ("b", "é")


def test_a_binary_file_is_never_decoded(tmp_path, monkeypatch):
    monkeypatch.setattr("chardet.detect", lambda *_, **__: pytest.fail("it was decoded"))
    se.write([0, 1, 1], tmp_path / "labels.npz")
    assert se.read(tmp_path / "labels.npz").labels.tolist() == [0, 1, 1]
