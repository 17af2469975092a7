"""The built manual, read as a browser would. `nox -s docs` builds it and says where."""

import doctest
import functools
import html
import inspect
import os
import re
import sys
import zlib
from pathlib import Path
from urllib.parse import unquote, urldefrag

import numpy
import pytest
import scipy

from ci import ROOT
from ci.public_api import walk

pytestmark = pytest.mark.skipif("BUILT_MANUAL" not in os.environ, reason="run `nox -s docs`")

SITE = Path(os.environ.get("BUILT_MANUAL", "")).resolve()


@functools.cache
def read(page):
    return page.read_text(encoding="utf-8")


def plain(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def follow(page, link):
    path, anchor = urldefrag(html.unescape(link))
    target = os.path.normpath(page.parent / unquote(path.partition("?")[0])) if path else page
    return Path(target), unquote(anchor)


@functools.cache
def public():
    return {each.name: each for each in walk()}


def is_special(each):
    return each.kind in ("method", "property", "attribute") and each.name.endswith("__")


def ordinary():
    return [each for each in public().values() if not is_special(each)]


@functools.cache
def inventory():
    """The page and the anchor of each name, as the site tells other manuals."""
    rows = zlib.decompress((SITE / "objects.inv").read_bytes().split(b"\n", 4)[4]).decode()
    found = re.findall(r"^(\S+) py:\w+ \S+ (\S+) ", rows, re.MULTILINE)
    return {name: follow(SITE / "index.html", link.replace("$", name)) for name, link in found}


@functools.cache
def entries_of(page):
    """The signature and the rest of each entry, up to the next entry."""
    pattern = r'<dt class="sig sig-object py" id="([^"]+)">(.*?)</dt>\s*<dd>(.*?)(?=<dl |</dd>)'
    found = re.findall(pattern, read(page), re.DOTALL)
    entries = {name: (head, body) for name, head, body in found}
    pattern = r'id="(module-[^"]+)"(.*?Source of.*?</p>)'
    return entries | {name: (s, s) for name, s in re.findall(pattern, read(page), re.DOTALL)}


def entry(name):
    page, anchor = inventory()[name]
    return entries_of(page)[anchor]


@functools.cache
def shown_lines(page):
    lines = re.findall(r'<span id="L-(\d+)">(.*?)\n</span>', read(page), re.DOTALL)
    return {f"L-{number}": plain(line) for number, line in lines}


def source_of(name):
    """The file that an entry's link shows, and the line that it lands on."""
    link = re.search(r'href="([^"]*/source/[^"]*)"', entry(name)[0])[1]
    page, anchor = follow(inventory()[name][0], link)
    return ROOT / page.relative_to(SITE / "source").with_suffix(""), shown_lines(page)[anchor]


def test_every_public_name_has_an_entry():
    assert len(ordinary()) > 2000
    assert [each.name for each in ordinary() if each.name not in inventory()] == []


def test_no_entry_is_of_a_name_that_is_not_public():
    assert sorted(inventory().keys() - public().keys()) == []


def test_every_entry_says_what_the_name_is():
    def is_described(each):
        body = entry(each.name)[1]
        if each.kind == "module":
            return each.value.__doc__.splitlines()[0].replace("`", "") in plain(body)
        if each.kind == "constant" and "nvidia.github.io" in body:
            return True
        if ".cudaDevAttr" in each.name:  # CUDA 13 has dropped a few
            return "=" in plain(entry(each.name)[0])
        return any(plain(text).strip() for text in re.findall(r"<p>(.*?)</p>", body, re.DOTALL))

    assert [each.name for each in ordinary() if not is_described(each)] == []


def test_docstrings_are_shown_whole():
    def letters(text):
        return re.sub(r"(?m)^ *[-*] |[\s`]|\*\*(?=[A-Z])|(?<=[a-z])\*\*(?=[,. ])", "", text)

    for each in ordinary():
        if each.kind in ("function", "ufunc", "object"):
            assert letters(each.value.__doc__) in letters(plain(entry(each.name)[1])), each.name


def test_the_examples_in_docstrings_run():
    with_examples = [
        each
        for each in ordinary()
        if each.kind in ("class", "function", "method") and ">>>" in (each.value.__doc__ or "")
    ]
    assert with_examples
    for each in with_examples:
        names = vars(sys.modules[each.name.rpartition(".")[0]]).copy()
        test = doctest.DocTestParser().get_doctest(each.value.__doc__, names, each.name, None, 0)
        assert not doctest.DocTestRunner(verbose=False).run(test).failed


def test_every_special_method_is_named_under_its_class():
    def is_named(name):
        cls, _, key = name.rpartition(".")
        text = read(inventory()[cls][0]).partition(f'id="{cls}"')[2]
        text = re.split(r'<dl class="py (?:class|exception|function|data)"', text)[0]
        return name in inventory() or f">{key}</span></code></a>" in text

    special = [each.name for each in public().values() if is_special(each)]
    assert [name for name in special if not is_named(name)] == []


def test_every_source_link_lands_on_a_line_that_defines_the_name():
    def is_right(each):
        path, line = source_of(each.name)
        if each.kind == "module":
            stem = path.parent if path.name == "__init__.py" else path.with_suffix("")
            return stem == ROOT.joinpath("core", "src", *each.value.__name__.split("."))
        key = (each.same_as or each.name).rpartition(".")[2]
        forms = [
            rf"\s*(def|cpdef .*|class|cdef class) {key}\b",
            rf"\s*([\w.]+(,| =) )*(self\.)?{key}(, [\w.]+)*(:| =)",
            rf"\s+cdef readonly .*\b{key}\b",
        ]
        if each.kind == "ufunc":
            forms.append(rf'\s+\(?"{key}"[,:] ')
        if each.kind in ("foreign", "constant"):
            forms.append(rf"\s+{key},$|from numpy\S* import .*\b{key}\b")
            forms.append(rf".*\b{re.sub('^cuda(DevAttr|Limit)', '', key)}=\d")
        return any(re.match(form, line) for form in forms)

    assert [each.name for each in ordinary() if not is_right(each)] == []


def test_a_python_functions_link_is_to_the_file_that_python_says_it_is_from():
    # Many names are defined more than once: `sum`, `sqrt`, `norm`.
    checked = 0
    for each in ordinary():
        function = inspect.unwrap(getattr(each.value, "fget", each.value))
        if each.kind != "foreign" and inspect.isfunction(function):
            code = function.__code__
            if code.co_name == each.name.rpartition(".")[2] and "<" not in code.co_qualname:
                inside = source_of(each.name)[0].relative_to(ROOT / "core" / "src")
                assert code.co_filename.endswith(str(inside)), each.name
                checked += 1
    assert checked > 1000


@pytest.mark.parametrize(
    ("name", "file", "start"),
    [
        ("add", "_kernels/operations.py", '("add", '),
        ("abs", "_kernels/operations.py", '("absolute", '),
        ("matmul", "_core/generalized.py", '"matmul": '),
        ("scipy.special.log1p", "scipy/special/_elementary.py", "log1p = "),
        ("scipy.fft.fft2", "scipy/fft/_fourier.py", "fft, fft2, fftn = "),
        ("ndarray", "_core/array.pyx", "cdef class ndarray("),
        ("ndarray.get", "_core/array.pyx", "def get("),
        ("ndarray.real", "_core/array.pyx", "def real(self):"),
        ("cuda.Stream", "cuda/stream.py", "class Stream("),
        ("float32", "_routines/numpy_names.py", "float32,"),
    ],
)
def test_names_that_python_cannot_trace_link_to_their_own_definition(name, file, start):
    path, line = source_of(f"gpuarray.{name}")
    assert path == ROOT / "core/src/gpuarray" / file
    assert line.strip().startswith(start)


def test_source_pages_show_the_checkout_line_for_line():
    pages = {
        page: ROOT / page.relative_to(SITE / "source").with_suffix("")
        for page in (SITE / "source" / "core").rglob("*.html")
    }
    assert len(pages) > 100
    for page, path in pages.items():
        if path.is_file():
            assert list(shown_lines(page).values()) == read(path).splitlines(), path


def test_signatures_have_the_parameters_that_the_functions_take():
    for each in ordinary():
        if each.kind in ("function", "ufunc"):
            shown = re.findall(r'"sig-param">.*?"n"><span class="pre">(\w+)', entry(each.name)[0])
            assert shown == list(inspect.signature(each.value).parameters), each.name


def test_functions_link_to_numpys_and_scipys_of_the_same_name():
    lacking = []
    for each in ordinary():
        if each.kind in ("function", "ufunc", "class") and not each.same_as:
            parts = each.name.split(".")[1:]
            library, parts = (scipy, parts[1:]) if parts[0] == "scipy" else (numpy, parts)
            if functools.reduce(lambda x, key: getattr(x, key, None), parts, library) is not None:
                theirs = ".".join([library.__name__, *parts])
                if f'.html#{theirs}"' not in entry(each.name)[1]:
                    lacking.append(theirs)
    undocumented = {"numpy.random.get_bit_generator", "numpy.random.set_bit_generator"}
    assert set(lacking) <= undocumented | {"scipy.ndimage.sum"}


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("sum", "https://numpy.org/doc/stable/reference/generated/numpy.sum.html#numpy.sum"),
        ("uint8", "https://numpy.org/doc/stable/reference/arrays.scalars.html#numpy.uint8"),
        ("scipy.special.erf", "https://docs.scipy.org/doc/scipy/reference/generated/scipy.spec"),
        ("cuda.runtime.malloc", "latest/module/runtime.html#cuda.bindings.runtime.cudaMalloc"),
        ("is_available", "https://docs.python.org/3/library/functions.html#bool"),
    ],
)
def test_entries_link_to_each_of_the_other_manuals(name, address):
    assert address in "".join(entry(f"gpuarray.{name}"))


def test_numpys_own_objects_are_not_described_in_numpys_words():
    for each in ordinary():
        if each.kind == "foreign":
            text = plain(entry(each.name)[1]).strip()
            assert re.fullmatch(r"NumPy's own object(: see|,) [\w.]+\.", text), each.name


def test_every_link_within_the_site_resolves():
    @functools.cache
    def anchors(page):
        return {"", *re.findall(r' id="([^"]+)"', read(page))} if page.is_file() else set()

    broken = set()
    for page in SITE.rglob("*.html"):
        for link in set(re.findall(r'<a [^>]*?href="(?!\w+:)([^"]*)"', read(page))):
            target, anchor = follow(page, link)
            if not (anchor in anchors(target) if target.suffix == ".html" else target.exists()):
                broken.add((page.name, link))
    assert sorted(broken) == []


def test_pages_load_nothing_from_the_network():
    loads = re.compile(
        r"""(?:<(?:link|script|img|iframe)\b[^>]*?\b(?:href|src)=|url\(|@import\s)["']?(?:https?:)?//"""
    )
    files = [*SITE.rglob("*.html"), *SITE.rglob("*.css")]
    assert [path.name for path in files if loads.search(read(path))] == []
