import gzip
import io
import os

import ml_dtypes
import numpy
import pytest

import gpuarray
from support.arrays import DTYPES, assert_expression, assert_same, expressions, pair


@expressions(r"""
    xp.loadtxt(['1 2', '# note', '', '3 4.5'])
    xp.loadtxt(['a;b', '1;"2"', '3;4', '5;6'], 'i2', None, ';', None, 1, max_rows=2, quotechar='"')
    xp.loadtxt(['1 2 3', '4 5 6'], usecols=xp.array([2, 0]), unpack=True)
    xp.loadtxt(['1 2 3', '4 5 6'], 'f4', unpack=True, skiprows=xp.array(0))
    xp.loadtxt(['7']), xp.loadtxt(['7'], ndmin=2), xp.loadtxt(['1+2j nan'], complex)
    xp.loadtxt([b'1\xa02'], delimiter='\xa0', encoding='latin1', comments=['//', '%'])
    xp.loadtxt(['4 9'], converters=lambda field: xp.sqrt(float(field)))
    [column.copy() for column in xp.loadtxt(['1 2', '3 4'], 'i2,f4', unpack=True)]
    xp.loadtxt(['1 2'], like=f)
    xp.loadtxt(['1 2'], like=[1])
    xp.loadtxt(['1 2', '3'])
    xp.loadtxt(['1,5'])
    xp.loadtxt('no such file')
    xp.genfromtxt(['1,,3', '4,x,6'], delimiter=',')
    xp.genfromtxt(['1,,3', '4,x,6'], delimiter=',', loose=False)
    xp.genfromtxt(['1,,3', '4,NA,6'], int, '#', ',', missing_values='NA', filling_values=i[0])
    xp.genfromtxt(['top', '12345', '67890', 'end'], delimiter=(2, 3), skip_header=1, skip_footer=1)
    xp.genfromtxt(['1 2', '3 4'], None, max_rows=1, ndmin=2, like=f)
    [column.copy() for column in xp.genfromtxt(['1 2.5 true', '3 4 false'], None, unpack=True)]
    xp.genfromtxt(['x Y', '1 2', '3 4'], names=True, case_sensitive='lower', usecols='y', unpack=1)
    xp.genfromtxt(['4 9', '1 0'], converters={1: lambda field: xp.sqrt(float(field))})
    [column.copy() for column in xp.genfromtxt(['1 2.5', '3 4'], (int, 'f4'), unpack=True)]
    [column.copy() for column in xp.genfromtxt(['1 2 3', '4 5 6'], [int, 'f4', 'u1'], unpack=True)]
    xp.genfromtxt(['1 2', '3'])
    xp.fromstring('1, 2.5 ,3', sep=','), xp.fromstring(b'1 2 3', 'u1', 2, sep=' ', like=f)
    xp.fromstring('', sep=' ')
    xp.fromstring('1 x', sep=' ')  # 2.3
    xp.fromstring('12345678')  # 2.3
""")
def test_text_is_read_as_numpy_reads_it(source):
    assert_expression(source)


def test_big_endian_fields_are_converted():
    columns = gpuarray.loadtxt(["1 2", "3 4"], "i2,>f4", unpack=True)
    assert_same(columns, [numpy.int16([1, 3]), numpy.float32([2, 4])])
    table = gpuarray.loadtxt(["1 2 3", "4 5 6"], ">f4", unpack=True)
    assert_same(table, numpy.float32([[1, 2, 3], [4, 5, 6]]).T)


def test_an_empty_table_warns_as_in_numpy():
    with pytest.warns(UserWarning, match="no data"):
        assert gpuarray.loadtxt([]).shape == (0,)


@pytest.mark.parametrize(
    ("read", "advice"),
    [
        (lambda: gpuarray.loadtxt(["a"], str), r"numpy\.loadtxt"),
        (lambda: gpuarray.loadtxt(["1 2"], "i4,f4"), "unpack=True"),
        (lambda: gpuarray.genfromtxt(["x", "1"], names=True), "unpack=True"),
        (lambda: gpuarray.genfromtxt(["1"], usemask=True), "filling_values"),
        (lambda: gpuarray.fromstring("1", "longdouble", sep=" "), r"numpy\.fromstring"),
    ],
)
def test_what_a_device_cannot_hold_is_refused_with_advice(read, advice):
    with pytest.raises(TypeError, match=advice):
        read()


@pytest.mark.parametrize("dtype", DTYPES)
def test_savetxt_writes_numpys_text(dtype):
    a = pair((3, 4), dtype)
    for options in [(), ("%6.2f", ";", "\r\n", "top", "end", "% ")]:
        ours, theirs = io.StringIO(), io.StringIO()
        gpuarray.savetxt(ours, a.device.T[::-1], *options)
        numpy.savetxt(theirs, a.host.T[::-1], *options)
        assert ours.getvalue() == theirs.getvalue()


def test_savetxt_writes_through_a_link_and_compresses_by_the_suffix(tmp_path):
    path, link = tmp_path / "real", tmp_path / "a.gz"
    path.write_text("earlier")
    path.chmod(0o640)
    link.symlink_to(path)
    a = gpuarray.arange(2)
    gpuarray.savetxt(link, (a, -a), "%d", header="é", encoding="utf-16")
    assert gzip.decompress(path.read_bytes()).decode("utf-16") == "# é\n0 1\n0 -1\n"
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o640
    assert gpuarray.loadtxt(link, encoding="utf-16").tolist() == [[0, 1], [0, -1]]


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("xp.savetxt(path, xp.ones((2, 2, 2)))", ValueError),
        ("xp.savetxt(path, xp.ones((2, 2)), '%d %d %d')", ValueError),
        ("xp.savetxt(path, xp.array([1, xp.nan]), '%d')", ValueError),
        ("xp.savetxt(path, xp.ones(2), footer='é', encoding='ascii')", UnicodeError),
        ("xp.savetxt(path, xp.arange(3) ** -xp.arange(3))", ValueError),
        ("xp.array([1, xp.nan]).tofile(path, ' ', '%d')", ValueError),
        ("xp.ones(2).tofile(os.fsencode(path), ' ', '%d %d')", TypeError),
        ("xp.ones(2).tofile(path, '', None)", TypeError),
        ("(xp.arange(3) ** -xp.arange(3)).tofile(path)", ValueError),
    ],
)
def test_a_write_that_fails_leaves_the_file_as_it_was(tmp_path, source, error):
    path = tmp_path / "a"
    path.write_text("earlier")
    with pytest.raises(error):
        eval(source, {"xp": gpuarray, "os": os, "path": path})
    assert path.read_text() == "earlier"


@pytest.mark.parametrize("sep", ["", ", "])
@pytest.mark.parametrize("dtype", ["bool", "int16", "float32", "uint64"])
def test_tofile_and_fromfile_agree_with_numpys(tmp_path, dtype, sep):
    a, ours, theirs = pair((3, 4), dtype), tmp_path / "ours", tmp_path / "theirs"
    format = "%d" if dtype == "bool" else "%s"
    for _ in range(2):  # a new file, then an existing one
        a.device.T.tofile(ours, sep, format)
        a.host.T.tofile(theirs, sep, format)
        assert ours.read_bytes() == theirs.read_bytes()
    assert_same(gpuarray.fromfile(ours, dtype, sep=sep, like=a.device), a.host.T.flatten())


def test_fromfile_reads_part_of_an_open_big_endian_file(tmp_path):
    with open(tmp_path / "a", "w+b") as file:
        file.write(b"abc" + numpy.arange(6, dtype=">i2").tobytes())
        file.flush()
        gpuarray.arange(2, dtype="uint8").tofile(file)
        file.seek(0)
        first = gpuarray.fromfile(file, (">i2", 3), 2, offset=3)
        assert_same(first, numpy.arange(6, dtype="int16").reshape(2, 3))
        assert_same(gpuarray.fromfile(file, "uint8"), numpy.uint8([0, 1]))


def test_bfloat16_comes_back_from_text_and_from_raw_bytes(tmp_path):
    dtype, path = ml_dtypes.bfloat16, tmp_path / "a"
    host = numpy.array([1.5, -1 / 3, 3e38, numpy.inf], dtype)
    gpuarray.savetxt(path, gpuarray.array(host))
    assert_same(gpuarray.loadtxt(path, dtype), host)
    assert_same(gpuarray.genfromtxt(path, dtype), host)
    assert_same(gpuarray.fromstring(path.read_text(), dtype, sep=" "), host)
    for sep in ("", " "):
        gpuarray.array(host).tofile(path, sep)
        assert_same(gpuarray.fromfile(path, dtype, sep=sep), host)
