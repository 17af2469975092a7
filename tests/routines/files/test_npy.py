import io
import pickle
import tracemalloc
import zipfile

import ml_dtypes
import numpy
import pytest
from hypothesis import given, settings

import gpuarray
from gpuarray._routines.files import contents
from support.arrays import DTYPES, assert_same, pair, pairs, sample

SAVERS = ["save", "savez", "savez_compressed"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.npy"


@settings(max_examples=60)
@given(pairs())
def test_save_writes_numpys_bytes_and_load_reads_them(a):
    ours, theirs = io.BytesIO(), io.BytesIO()
    gpuarray.save(ours, a.device)
    numpy.save(theirs, a.host)
    assert ours.getvalue() == theirs.getvalue()
    ours.seek(0), theirs.seek(0)
    assert_same(gpuarray.load(ours), numpy.load(theirs))


def test_a_path_gets_its_suffix_and_an_open_file_holds_several_arrays(tmp_path):
    a = gpuarray.arange(3)
    gpuarray.save(str(tmp_path / "plain"), [a[2], a[0]])
    assert numpy.load(tmp_path / "plain.npy").tolist() == [2, 0]
    with open(tmp_path / "many", "w+b") as file:
        gpuarray.save(file, a)
        gpuarray.save(file, a.sum())
        file.seek(0)
        assert [gpuarray.load(file).tolist() for _ in range(2)] == [[0, 1, 2], 3]
        with pytest.raises(EOFError):
            gpuarray.load(file)


@pytest.mark.parametrize("mode", [None, "r", "c"])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(5, 7), (), (0, 3)])
def test_big_endian_files_load_in_their_order(path, monkeypatch, mode, order, shape):
    monkeypatch.setattr(contents, "_SWAPPED_AT_ONCE", 8)
    for dtype in DTYPES:
        host = sample(shape, dtype).copy(order)
        numpy.save(path, host.astype(host.dtype.newbyteorder(">")))
        loaded = gpuarray.load(path, mode)
        assert_same(loaded, host)
        assert loaded.flags.writeable == (mode != "r")


@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
def test_a_mapped_file_is_not_copied_on_the_host(path, monkeypatch, dtype):
    monkeypatch.setattr(contents, "_SWAPPED_AT_ONCE", 1 << 14)
    host = numpy.arange(1 << 20, dtype=dtype).reshape(1024, -1).T
    numpy.save(path, host)
    gpuarray.load(path, "c")[...] = 0  # which must not reach the file
    tracemalloc.start()
    try:
        loaded = gpuarray.load(path, "r")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < host.nbytes / 4
    assert_same(loaded, host.astype("float32"))


@pytest.mark.parametrize("mode", ["r+", "w+", "readwrite", "write", "x"])
def test_a_map_for_writing_is_refused(path, mode):
    numpy.save(path, [1, 2])
    with pytest.raises(ValueError, match="mode"):
        gpuarray.load(path, mode)
    assert numpy.load(path).tolist() == [1, 2]


@pytest.mark.parametrize("saver", SAVERS[1:])
def test_an_archive_is_numpys_and_loads_as_a_mapping(tmp_path, saver):
    a, b = pair((3, 4)), pair((), "int8")
    getattr(gpuarray, saver)(tmp_path / "a", a.device.T, b=b.device, allow_pickle=False, c=[1.5])
    with numpy.load(tmp_path / "a.npz") as theirs, gpuarray.load(tmp_path / "a.npz") as ours:
        assert_same(dict(ours), {"arr_0": a.host.T, "b": b.host, "c": numpy.array([1.5])})
        assert_same(dict(ours), dict(theirs))
        assert_same(ours.f.b, b.host)
        assert ours.files == list(ours) == theirs.files and dir(ours.f) == sorted(ours)
        assert (len(ours), repr(ours), ours.get("d")) == (3, repr(theirs), None)
        assert not hasattr(ours.f, "d")
        method = zipfile.ZIP_STORED if saver == "savez" else zipfile.ZIP_DEFLATED
        assert {member.compress_type for member in ours.zip.infolist()} == {method}
        with pytest.raises(KeyError):
            ours["d"]
    assert ours.zip is None


def test_an_archive_owns_the_file_only_if_it_opened_it(tmp_path):
    gpuarray.savez(tmp_path / "a", x=[1, 2])
    with gpuarray.load(tmp_path / "a.npz") as archive:
        assert type(archive) is gpuarray.lib.npyio.NpzFile
        opened = archive.fid
        assert not opened.closed
    assert opened.closed
    with open(tmp_path / "a.npz", "rb") as file:
        with gpuarray.lib.npyio.NpzFile(file) as archive:
            assert_same(list(archive.values()), [numpy.array([1, 2])])
            assert_same(archive.get("x"), numpy.array([1, 2]))
        assert not file.closed


@pytest.mark.parametrize("version", [None, (1, 0), (2, 0), (3, 0)])
def test_the_format_module_writes_numpys_bytes_and_reads_them(version):
    a, ours, theirs = pair((3, 4)), io.BytesIO(), io.BytesIO()
    gpuarray.lib.format.write_array(ours, a.device.T, version)
    numpy.lib.format.write_array(theirs, a.host.T, version)
    assert ours.getvalue() == theirs.getvalue()
    ours.seek(0)
    assert_same(gpuarray.lib.format.read_array(ours), a.host.T)
    describe = gpuarray.lib.format.header_data_from_array_1_0
    assert describe(a.device.T) == describe(a.host.T)
    with pytest.raises(TypeError, match="bfloat16"):
        gpuarray.lib.format.write_array(ours, gpuarray.ones(2, ml_dtypes.bfloat16), version)


def test_an_archive_reads_only_the_members_that_are_asked_for():
    file = io.BytesIO()
    numpy.savez(file, labels=["a", "b"], values=[1, 2])
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("note.txt", "text")
    file.seek(0)
    with gpuarray.load(file) as archive:
        assert "labels" in archive and archive["note.txt"] == b"text"
        assert archive["values"].tolist() == [1, 2]
        with pytest.raises(TypeError, match=r"<U1.*numpy\.load"):
            archive["labels"]
    assert not file.closed


def test_pickles_are_read_only_on_request(path):
    path.write_bytes(pickle.dumps(numpy.arange(2)))
    with pytest.raises(ValueError, match="pickle"):
        gpuarray.load(path)
    assert_same(gpuarray.load(path, allow_pickle=True), numpy.arange(2))
    path.write_bytes(pickle.dumps({"a": 1}))
    assert gpuarray.load(path, allow_pickle=True) == {"a": 1}
    numpy.save(path, numpy.array([None]))
    with pytest.raises(ValueError, match="pickle"):
        gpuarray.load(path)
    with pytest.raises(TypeError, match="object"):
        gpuarray.load(path, allow_pickle=True)


@pytest.mark.parametrize("dtype", ["U1", "M8[s]", "longdouble", "i4,f4", ">i4,>f4"])
def test_a_file_of_another_dtype_is_refused(path, dtype):
    numpy.save(path, numpy.zeros(2, dtype))
    with pytest.raises(TypeError, match="cannot hold the dtype"):
        gpuarray.load(path)


def test_bfloat16_that_numpy_saved_as_bytes_gets_advice(path):
    numpy.save(path, numpy.ones(2, ml_dtypes.bfloat16))
    with pytest.raises(TypeError, match=r"view\(ml_dtypes\.bfloat16\)"):
        gpuarray.load(path)


def test_damaged_files_and_bad_options_raise_as_in_numpy(path):
    numpy.save(path, numpy.arange(9))
    for options in ({"max_header_size": 8}, {"encoding": "utf-8"}):
        with pytest.raises(ValueError):
            gpuarray.load(path, **options)
    path.write_bytes(path.read_bytes()[:-1])
    for mode in (None, "r"):
        with pytest.raises(ValueError):
            gpuarray.load(path, mode)


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: gpuarray.arange(3) ** -gpuarray.arange(3), ValueError, "negative"),
        (lambda: gpuarray.ones(2, ml_dtypes.bfloat16), TypeError, "bfloat16"),
        (lambda: numpy.ones(2, ml_dtypes.bfloat16), TypeError, "bfloat16"),
        (lambda: {"a": 1}, TypeError, "object.*numpy.save"),
        (lambda: numpy.ma.masked_less([1, 2], 2), TypeError, "mask"),
        (lambda: [gpuarray.ones(2), gpuarray.ones(3)], ValueError, "shape"),
    ],
)
def test_a_save_that_fails_leaves_the_file_as_it_was(tmp_path, saver, make, error, message):
    path = tmp_path / ("a.npy" if saver == "save" else "a.npz")
    path.write_text("earlier")
    first = [] if saver == "save" else [[1, 2]]
    with pytest.raises(error, match=message):
        getattr(gpuarray, saver)(path, *first, make(), allow_pickle=True)
    assert path.read_text() == "earlier"
