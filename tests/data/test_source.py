import bz2
import gzip
import io
import lzma
import tarfile
import unicodedata
import zipfile
from pathlib import Path

import pyarrow as pa
import pytest

import harness
from harness.data import source, unpacking
from harness.data.source import open_source

from ..helpers import write_files, write_zip
from .corpora import pheme, upfd

FILES = {"a/one.txt": b"first", "a/b/" + "long" * 40: b"x" * 2000, "vérité/empty": b""}
LITTER = {".DS_Store": b"", "a/._one.txt": b"\x00", "__MACOSX/a/one.txt": b"", ".git/HEAD": b""}
COMPRESSIONS = {
    "tar": bytes,
    "tar.gz": gzip.compress,
    "tar.xz": lzma.compress,
    "tar.zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    # As parallel compressors write it.
    "tar.bz2": lambda data: bz2.compress(data[:1024]) + bz2.compress(data[1024:]),
    "tbz2": gzip.compress,
    "download": bz2.compress,
}


def tar_of(files, *links):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
        for name, kind, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            archive.addfile(member)
    return packed.getvalue()


def contents(path, data=None):
    if data is not None:
        Path(path).write_bytes(data)
    with open_source(Path(path)) as opened:
        return {name: opened.read(name) for name in sorted(opened.sizes, reverse=True)}


@pytest.mark.parametrize("suffix", COMPRESSIONS)
def test_tar_with_any_compression_whatever_its_name(suffix):
    assert contents(f"data.{suffix}", COMPRESSIONS[suffix](tar_of(FILES | LITTER))) == FILES


def test_folder_and_zip():
    decomposed = {unicodedata.normalize("NFD", name): data for name, data in FILES.items()}
    assert contents(write_files("data", decomposed | LITTER)) == FILES
    assert contents(write_zip("data.zip", decomposed | LITTER)) == FILES


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_names_in_a_zip_that_does_not_state_their_encoding(encoding):
    name = "vérité".encode(encoding)
    placeholder = "n" * len(name)
    packed = write_zip("plain.zip", {f"{placeholder}/1": b""}).read_bytes()
    assert contents("data.zip", packed.replace(placeholder.encode(), name)) == {"vérité/1": b""}


def test_links_in_a_tar_stay_inside_it():
    links = ("b/hard", tarfile.LNKTYPE, "./a/one"), ("b/soft", tarfile.SYMTYPE, "../a/one")
    assert set(contents("data.tar", tar_of({"a/one": b"1"}, *links)).values()) == {b"1"}
    Path("outside").write_text("not in the archive")
    with pytest.raises(harness.InputError, match="it is a link"):
        contents("data.tar", tar_of({}, ("link", tarfile.SYMTYPE, "outside")))


def test_a_tar_that_holds_a_zip_is_a_tar():
    inner = write_zip("inner.zip", FILES).read_bytes()
    assert zipfile.is_zipfile(io.BytesIO(tar_of({"inner.zip": inner})))
    assert list(contents("data.tar", tar_of({"inner.zip": inner}))) == ["inner.zip"]


def test_a_download_that_broke_off_never_loses_files_in_silence():
    plain = tar_of(FILES)
    end = len(plain.rstrip(b"\x00"))
    broken = [plain[:length] for length in range(0, end, 256)]
    broken += [plain[:1024] + b"?" + plain[1025:], gzip.compress(plain)[:-20]]
    for data in broken:
        with pytest.raises(harness.InputError, match=r"cannot (open|unpack) data.tgz"):
            contents("data.tgz", data)


@pytest.mark.parametrize("name", ["data.zip", "data.tar.bz2", "download", "data/raw/A.txt"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n<!DOCTYPE html><title>Sign in</title>", "a web page"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "a Git LFS pointer"),
    ],
)
def test_stand_ins_for_the_data_are_named(name, content, message):
    write_files("data", upfd())
    write_files(".", {name: content})
    with pytest.raises(harness.InputError, match=f"{Path(name).name} is {message}"):
        harness.load(name.partition("/")[0])


def test_an_archive_inside_the_download_is_named():
    with pytest.raises(harness.InputError, match=r"it holds PHEME.tar.bz2; unpack it"):
        harness.load(write_zip("data.zip", {"PHEME.tar.bz2": b"", "README": "Read me"}))


def test_the_limit_on_unpacked_bytes(monkeypatch):
    monkeypatch.setattr(source, "MAX_UNPACKED_BYTES", 100)
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(harness.InputError, match="unpacks to 2,005 bytes; the limit is 100"):
        contents(write_zip("data.zip", FILES))
    with pytest.raises(harness.InputError, match="unpacks to more than 100 bytes"):
        contents("data.tgz", gzip.compress(tar_of(FILES)))


def test_the_container_does_not_change_the_dataset():
    files = {name: text.encode() for name, text in pheme().items() if isinstance(text, str)}
    Path("data.tgz").write_bytes(gzip.compress(tar_of(dict(reversed(files.items())))))
    paths = write_files("data", files), write_zip("data.zip", files), "data.tgz"
    assert len({harness.load(path).digest for path in paths}) == 1
