"""Files that are cut short, damaged, far too large, or meant to run code."""

import gzip
import io
import os
import pickle
import struct
import tracemalloc
import zipfile
import zlib

import numpy as np
import pytest
from numpy.lib import format as npy
from support import ROOT
from test_containers import FUZZY, LABELS, NAMED, saved

import softeval as se
from softeval.io import limits

DATA = ROOT / "tests" / "data"
ROUNDS = int(os.environ.get("SOFTEVAL_FUZZ_ROUNDS", 12))
MAT_HEADER = FUZZY["fcm.mat"][:128]
R_HEADER = b"X\n" + struct.pack(">3i", 2, 0x40202, 0x20300)


def stored(*patterns):
    paths = sorted(path for pattern in patterns for path in DATA.glob(pattern))
    return {f"{path.parent.name}_{path.name}": path.read_bytes() for path in paths}


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


SEEDS = {name: as_bytes(c) for group in (FUZZY, NAMED, LABELS) for name, c in group.items()}
SEEDS |= stored("version1/*", "written/*", "r/named_*", "r/labels_*", "r/fuzzy_*", "r/fit_pam.rds")
SEEDS |= {
    "p.cnl": b"# c\n1> 1 2:0.5\n2> 2 3 4\n",
    "p.csv": b'A title\n\n"";"a";"b"\n"1";0,5;0,5\n' * 2,
}
PIECES = [
    *(bytes([byte]) for byte in b",;\t \n\r\"'{}[]:#\\-.019e\0\1\2\5\x0e\x0f\x13\x7f\x80\xee\xff"),
    *(b"", b"NA", b"null", b"inf", b"1e999", b"9" * 30, b"\xff" * 4, b"\x7f\xff\xff\x7f", bytes(8)),
]


def archive_of(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def damaged(content, rng):
    """Damage inside any compression, since a checksum would stop it at the door."""
    if content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)
    if content.startswith(b"PK") and rng.random() < 0.8:
        members = members_of(content)
        name = rng.choice([name for name in members if "sheet" in name] or list(members))
        return archive_of(members | {name: damaged(members[name], rng)})
    for place in rng.integers(len(content), size=rng.integers(1, 4)):
        piece = PIECES[rng.integers(len(PIECES))]
        length = rng.choice([len(piece), len(piece), len(piece), 0, 5])
        content = content[:place] + piece + content[place + length :]
    return content


@pytest.mark.filterwarnings("ignore::softeval.SoftevalWarning")
@pytest.mark.parametrize("suffix", sorted({name.rpartition(".")[2] for name in SEEDS}))
def test_damaged_files_raise_only_our_errors(suffix, read, rng):
    messages = []
    for name in [name for name in SEEDS if name.endswith(f".{suffix}")] * ROUNDS:
        try:
            memberships = read(damaged(SEEDS[name], rng), name).memberships()
            assert np.allclose(memberships.sum(axis=1), 1)
        except se.SoftevalError as error:
            messages.append(str(error))
    assert messages
    assert [message for message in messages if not message.isprintable()] == []


BINARY = stored(*(f"tools/*.{suffix}" for suffix in ("rds", "RData", "npy", "npz", "mat", "xlsx")))
BINARY |= stored("version1/credal.*", "r/fuzzy_plain.rds", "r/fuzzy_xz.rds", "r/fuzzy_ascii.rds")
BINARY |= {
    "p.csv.gz": gzip.compress(b"1\n2\n" * 50),
    "p.rds": R_HEADER + b"\0\0\0\x0d\0\0\0\x09" + bytes(36),
}


@pytest.mark.parametrize("name", BINARY)
def test_a_file_that_is_cut_short_gets_one_line(name, read):
    content = BINARY[name]
    for length in (0, 3, 20, len(content) // 2, len(content) - 8):
        with pytest.raises(se.InputError, match=r"\A[^\n]*(empty|damaged|cut short)[^\n]*\Z"):
            read(content[:length], name)


class Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_nothing_is_unpickled(read, tmp_path):
    trap = np.array([Trap(tmp_path / "ran")])
    files = {"p.npy": saved(np.save, trap), "p.npz": saved(np.savez, labels=trap)}
    files |= {name: pickle.dumps(trap) for name in ("p.pkl", "q.npy", "p.csv")}
    for name, content in files.items():
        with pytest.raises(se.InputError, match=r"pickle.*could run code"):
            read(content, name)
    assert not (tmp_path / "ran").exists()


def npy_header(shape, descr="<f8"):
    header = {"descr": descr, "fortran_order": False, "shape": shape}
    return saved(npy.write_array_header_1_0, header)


def mat_element(kind, content):
    return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)


def mat_matrix(kind, shape, content):
    parts = (6, struct.pack("<II", kind, 0)), (5, struct.pack("<2i", *shape)), (1, b"U")
    return mat_element(14, b"".join(mat_element(*part) for part in parts) + content)


def nested_cells(depth):
    return mat_matrix(1, (1, 1), nested_cells(depth - 1) if depth else mat_element(14, b""))


def sheet_with(rows):
    members = members_of(FUZZY["bare.xlsx"])
    sheet = members["xl/worksheets/sheet1.xml"].replace(b"</sheetData>", rows + b"</sheetData>")
    return archive_of(members | {"xl/worksheets/sheet1.xml": sheet})


def compressed_mat(size):
    packed = zlib.compress(struct.pack("<II", 14, size) + bytes(size), 1)
    return MAT_HEADER + struct.pack("<II", 15, len(packed)) + packed


BOMBS = {
    "line.csv.gz": (lambda: gzip.compress(b"1," * 10**6) * 400, "unpacked bytes in a line"),
    "zeros.csv.gz": (lambda: gzip.compress(bytes(10**6)) * 900, "not a text file"),
    "rows.csv.gz": (lambda: gzip.compress(b"0\n" * 10**6) * 400, "50,000,000 rows"),
    "bytes.rds": (lambda: gzip.compress(R_HEADER + bytes(10**7)) * 500, "1,000,000,000 unpacked"),
    "list.rds": (lambda: R_HEADER + struct.pack(">2i", 19, 2**21) + bytes(2**23), "lists"),
    "bytecode.rds": (lambda: R_HEADER + struct.pack(">2i", 21, 2**31 - 1), "damaged"),
    "deep.rds": (lambda: R_HEADER + struct.pack(">2i", 19, 1) * 40 + b"\0\0\0\xfe", "32 levels"),
    "deeper.rds": (lambda: R_HEADER + struct.pack(">2i", 19, 1) * 10**5, "too deep"),
    "shape.npy": (lambda: npy_header((10**6, 10**6)), "values"),
    "empty.npy": (lambda: npy_header((10**12,), "<U0"), "values"),
    "short.npz": (lambda: archive_of({"u.npy": npy_header((10**7, 10))}), "cut short"),
    "sparse.npz": (
        lambda: saved(np.savez, format="coo", shape=[10**10, 2], data=[1], row=[0], col=[0]),
        "50,000,000 rows",
    ),
    "cells.mat": (lambda: MAT_HEADER + mat_matrix(1, (10**5, 10**5), b""), "lists"),
    "deep.mat": (lambda: MAT_HEADER + nested_cells(40), "32 levels"),
    "text.mat": (
        lambda: MAT_HEADER + mat_matrix(4, (10**5, 10**5), mat_element(16, b"")),
        "values",
    ),
    "deep.json": (lambda: b"[" * 10**6, "32 levels"),
    "corner.xlsx": (
        lambda: sheet_with(b'<row r="9999"><c r="XFD9999"><v>1</v></c></row>'),
        "5,000,000 cells",
    ),
    "entities.xlsx": (lambda: sheet_with(b'<!ENTITY a "b">'), "entities"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_before_the_memory_is_taken(name, read):
    make, message = BOMBS[name]
    content = make()
    read(SEEDS["bare.xlsx"]), read(SEEDS["fcm.mat"]), read(SEEDS["r_fuzzy_xz.rds"])  # the imports
    tracemalloc.start()
    try:
        with pytest.raises(se.SoftevalError, match=message):
            read(content, name)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["p.mat", "p.npz", "p.xlsx"])
def test_the_unpacked_size_counts_in_every_container(name, read, monkeypatch):
    monkeypatch.setattr(limits, "FREELY_UNPACKED_BYTES", 10**6)
    zeros = {"xl/a.xml" if name == "p.xlsx" else "u.npy": bytes(10**7)}
    with pytest.raises(se.TooLargeError, match="unpacked bytes"):
        read(compressed_mat(10**7) if name == "p.mat" else archive_of(zeros), name)


def test_a_file_over_the_limit_is_not_opened(tmp_path):
    with (tmp_path / "p.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(se.TooLargeError, match="4,294,967,296 bytes"):
        se.read(tmp_path / "p.csv")


def test_ten_million_objects_load(read):
    n = 10**7
    labels = np.arange(n, dtype=">i4") % 2
    files = {
        "p.csv.gz": gzip.compress(b"0\n1\n" * (n // 100)) * 50,
        "p.npz": archive_of({"labels.npy": saved(np.save, labels.astype(np.int8))}),
        "p.rds": gzip.compress(R_HEADER + struct.pack(">2i", 13, n) + labels.tobytes(), 1),
        "p.mat": MAT_HEADER + mat_matrix(6, (n, 1), mat_element(2, b"\0\1" * (n // 2))),
    }
    for name, content in files.items():
        assert np.array_equal(read(content, name).labels, labels)
