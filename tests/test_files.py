"""`.npy`, `.npz`, text and raw files, in both directions between gpuarr and NumPy."""

import gzip
import io
import os
import pickle
import stat
import tempfile
import threading
import tracemalloc
import zipfile

import numpy as np
import pytest

import gpuarr as ga
from layouts import LAYOUTS, laid_out, peak_bytes_of
from support import ALL_DTYPES, assert_same, assert_same_layout, random_array


def npy_bytes(a, xp=np, **keywords):
    stream = io.BytesIO()
    xp.save(stream, a, **keywords)
    return stream.getvalue()


def with_header(text, elements=b""):
    return b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text.encode() + elements


class Trickle(io.RawIOBase):
    """Like a socket, it cannot seek, and moves only a few bytes at a time."""

    def __init__(self, octets=b""):
        self.inner = io.BytesIO(octets)

    def read(self, count):
        return self.inner.read(min(count, 7))

    def write(self, octets):
        return self.inner.write(octets[:200])


@pytest.mark.parametrize("dtype", ALL_DTYPES)
@pytest.mark.parametrize("shape", [(), (0, 3), (5,), (3, 4, 5)], ids=str)
def test_npy_files_are_numpys(dtype, shape):
    host = random_array(shape, dtype)
    for layout in LAYOUTS:
        same = np.array(host, order="F" if layout == "F" else "C")
        assert npy_bytes(laid_out(host, layout), ga) == npy_bytes(same)
        assert_same_layout(ga.load(io.BytesIO(npy_bytes(same))), same)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", [">f4", "<i2", ">c16"])
def test_every_version_and_byte_order_loads(version, dtype):
    host, stream = random_array((3, 4), dtype), io.BytesIO()
    np.lib.format.write_array(stream, host, version)
    assert_same(ga.load(io.BytesIO(stream.getvalue())), host.astype(dtype[1:]))


def test_paths_get_their_suffix_and_may_be_reached_through_numpy(tmp_path):
    x = ga.arange(3)
    np.save(tmp_path / "a", x)
    ga.save(str(tmp_path / "b.npy"), [x, x])
    np.savez(tmp_path / "c", x=x)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.npy", "b.npy", "c.npz"]
    assert_same(ga.load(tmp_path / "b.npy"), np.array([[0, 1, 2]] * 2))
    assert ga.load(tmp_path / "a.npy", device="cpu").device == "cpu"


def test_arrays_follow_one_another_in_a_stream_that_cannot_seek():
    hosts, written = [random_array((30, 7)), np.arange(4)], Trickle()
    for host in hosts:
        ga.save(written, ga.asarray(host))
    stream = Trickle(written.inner.getvalue())
    for host in hosts:
        assert_same(ga.load(stream), host)
    with pytest.raises(EOFError):
        ga.load(stream)


@pytest.mark.parametrize("name", ["a.npy", "a.npz"])
def test_a_large_array_is_never_whole_on_the_host(tmp_path, name):
    x = ga.arange(2**25, dtype="int64").reshape(2**5, 2**20)[::-1]

    def round_trip():
        (ga.save if name.endswith("npy") else ga.savez)(tmp_path / name, x)
        loaded = ga.load(tmp_path / name)
        return loaded if name.endswith("npy") else loaded["arr_0"]

    tracemalloc.start()
    try:
        device_bytes, loaded = peak_bytes_of(round_trip)
        host_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert host_bytes < x.nbytes / 3
    assert device_bytes < 1.25 * x.nbytes
    assert ga.array_equal(loaded, x)


@pytest.mark.parametrize("save", ["savez", "savez_compressed"])
@pytest.mark.parametrize(("writer", "reader"), [(ga, np), (np, ga), (ga, ga)])
def test_npz_files_go_both_ways(tmp_path, save, writer, reader):
    image, names = np.asfortranarray(random_array((3, 4), "float32")), np.array(["α", "β"])  # noqa: RUF001
    given = writer.asarray(image)
    getattr(writer, save)(tmp_path / "a", given[0], image=given, names=names, count=3)
    with reader.load(tmp_path / "a.npz") as archive:
        assert archive.files == list(archive) == ["image", "names", "count", "arr_0"]
        assert "image" in archive
        assert type(archive["image"]) is reader.ndarray
        assert_same_layout(ga.asarray(archive.f.image), image)
        assert_same(ga.asarray(archive["arr_0.npy"]), image[0])
        assert archive["names"].tolist() == names.tolist()
        assert archive["count"] == 3
        with pytest.raises(KeyError):
            archive["other"]


def test_dtypes_that_gpuarr_lacks_load_as_numpys():
    for host in (np.zeros(2, [("a", "f4"), ("b", "S2")]), np.array(["2020"], "M8[Y]")):
        loaded = ga.load(io.BytesIO(npy_bytes(host, ga)))
        assert type(loaded) is np.ndarray
        np.testing.assert_array_equal(loaded, host, strict=True)


def test_a_memory_map_stays_on_the_host_and_writes_through(tmp_path):
    ga.save(tmp_path / "a", ga.zeros((2, 3)))
    mapped = ga.load(tmp_path / "a.npy", "r+")
    mapped[1] = ga.ones(3).get()
    mapped.flush()
    assert_same(ga.load(tmp_path / "a.npy").sum(1), np.array([0.0, 3]))


@pytest.mark.parametrize("octets", [npy_bytes(np.array([{"a": 1}])), pickle.dumps([{"a": 1}])])
def test_pickles_load_only_on_request(octets):
    with pytest.raises(ValueError, match="allow_pickle=True"):
        ga.load(io.BytesIO(octets))
    assert ga.load(io.BytesIO(octets), allow_pickle=True)[0] == {"a": 1}


@pytest.mark.parametrize("opened", [io.BytesIO, Trickle])
def test_every_truncation_is_a_value_error(opened):
    octets = npy_bytes(np.arange(5.0))
    for length in range(len(octets)):
        with pytest.raises(ValueError, match=r"truncated|neither|no data"):
            ga.load(opened(octets[:length]))


@pytest.mark.parametrize("dtype", ["<f8", "<U9"])
@pytest.mark.parametrize("holder", ["file", "pipe", "gzip", "zip"])
def test_a_header_that_claims_too_much_takes_no_memory(tmp_path, holder, dtype):
    octets = with_header(f"{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({2**50},)}}")
    path = tmp_path / "a"
    path.write_bytes(octets)
    if holder == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("a.npy", octets)
    streams = {
        "pipe": Trickle(octets),
        "gzip": gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(octets))),
    }
    with pytest.raises(ValueError, match="promises"):
        ga.load(streams.get(holder, path))["a"]


@pytest.mark.parametrize(
    "octets",
    [
        b"\x93NUMPY\4\0",
        b"\x93NUMPY\2\0\xff\xff\xff\xff",
        *map(with_header, ["{", "[]", "{[]: 1}", "\0", "(" * 5000, "{'descr': '<f8'}"]),
        *(
            with_header(
                f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}", b"0" * 64
            )
            for descr, shape in [
                *(("'<f8'", shape) for shape in [(-1,), (True,), 3, (0, 2**70), (1,) * 65]),
                *((descr, ()) for descr in ["'zz'", "()", "[1]", "('<f8', 2)"]),
            ]
        ),
    ],
    ids=lambda octets: repr(octets[6:70]),
)
def test_damaged_headers_are_value_errors(octets):
    with pytest.raises(ValueError):  # noqa: PT011
        ga.load(io.BytesIO(octets))


@pytest.mark.parametrize("save", [ga.savez, ga.savez_compressed])
def test_damage_to_an_archive_never_gives_wrong_values(save):
    stream, host = io.BytesIO(), random_array(9)
    save(stream, a=ga.asarray(host))
    whole, refused = stream.getvalue(), 0
    for position in range(len(whole)):
        flipped = bytearray(whole)
        flipped[position] ^= 0x41
        for octets in (whole[:position], flipped):
            try:
                assert_same(ga.load(io.BytesIO(octets))["a"], host)
            except (ValueError, KeyError):
                refused += 1
    assert refused > len(whole)


@pytest.mark.parametrize("save", [ga.save, ga.savez, ga.savetxt, lambda path, x: x.tofile(path)])
def test_a_save_that_fails_leaves_the_old_file(tmp_path, save):
    path = tmp_path / ("a.npz" if save is ga.savez else "a.npy")
    path.write_bytes(b"old")
    x = ga.ones(2**18)
    x.pause("discard")
    with pytest.raises(ga.DiscardedError):
        save(path, x)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old"


def test_saving_keeps_links_and_permissions(tmp_path):
    target, link = tmp_path / "a.npy", tmp_path / "link.npy"
    target.write_bytes(b"old")  # an empty file would be written in place
    usual = target.stat().st_mode
    target.chmod(0o640)
    link.symlink_to(target)
    ga.save(link, ga.ones(2))
    ga.save(tmp_path / "new", ga.ones(2))
    assert link.is_symlink()
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    assert (tmp_path / "new.npy").stat().st_mode == usual
    assert np.load(target).tolist() == [1, 1]


def test_an_open_temporary_file_sees_what_is_saved_under_its_name(tmp_path):
    with tempfile.NamedTemporaryFile(dir=tmp_path, suffix=".npy") as file:
        ga.save(file.name, ga.arange(3))
        assert_same(ga.load(file), np.arange(3))


def test_gzip_records_the_files_own_name(tmp_path):
    ga.savetxt(tmp_path / "table.txt.gz", ga.ones(1))
    assert b"table.txt\0" in (tmp_path / "table.txt.gz").read_bytes()


def test_bytes_go_to_a_file_that_is_open_for_text(tmp_path):
    with (tmp_path / "a").open("w") as file:
        file.write("a")
        ga.arange(98, 100, dtype="uint8").tofile(file)
    assert (tmp_path / "a").read_text() == "abc"


def test_our_numbers_are_saved_among_other_objects():
    assert npy_bytes([ga.ones(1)[0], None], ga) == npy_bytes([np.float64(1), None])


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA, 99])
def test_a_wrong_compression_method_is_a_value_error(method):
    stream = io.BytesIO()
    ga.savez(stream, a=ga.ones(5000))
    archive = ga.load(io.BytesIO(stream.getvalue()))
    archive.zip.infolist()[0].compress_type = method
    with pytest.raises(ValueError, match="damaged"):
        archive["a"]


def test_saving_to_a_named_pipe_writes_into_it(tmp_path):
    os.mkfifo(path := tmp_path / "a.npy")
    x = ga.arange(5)
    writer = threading.Thread(target=ga.save, args=(path, x))
    writer.start()
    assert_same(ga.load(path), np.arange(5))
    writer.join()
    assert path.is_fifo()


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"missing/a\.npy"):
        ga.save(tmp_path / "missing" / "a", ga.ones(1))


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
def test_text_files(tmp_path, name):
    host = random_array((4, 3))
    ga.savetxt(tmp_path / name, ga.asarray(host), delimiter=",", header="a,b,c")
    np.testing.assert_array_equal(np.loadtxt(tmp_path / name, delimiter=","), host)
    assert_same(ga.loadtxt(tmp_path / name, delimiter=",", unpack=True), host.T)
    assert_same(ga.genfromtxt(tmp_path / name, "float32", delimiter=","), host.astype("float32"))
    assert ga.genfromtxt(tmp_path / name, delimiter=",", names=True).dtype.names == ("a", "b", "c")


@pytest.mark.parametrize("sep", ["", " "])
def test_files_without_a_header(tmp_path, sep):
    host = random_array((4, 3), "int16")
    ga.asarray(host).T.tofile(tmp_path / "a", sep)
    assert_same(ga.fromfile(tmp_path / "a", "int16", sep=sep), host.T.ravel())


def test_buffers_strings_and_iterators():
    want = np.array([1, 2, 3], "uint8")
    assert_same(ga.frombuffer(b"\0\1\2\3", "uint8", offset=1), want)
    assert_same(ga.fromstring("1, 2, 3", "uint8", sep=","), want)
    assert_same(ga.fromiter((x + 1 for x in ga.arange(3)), "uint8"), want)
