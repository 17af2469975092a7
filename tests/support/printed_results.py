"""Checks what an example of the manual says that it prints or raises: see page_examples.py."""

import contextlib
import doctest
import io


@contextlib.contextmanager
def prints(expected):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        yield
    printed = output.getvalue()
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    if not doctest.OutputChecker().check_output(expected, printed, flags):
        raise AssertionError(f"The page shows\n{expected}\nbut this printed\n{printed}")
    print(printed, end="")


@contextlib.contextmanager
def raises(name):
    try:
        yield
    except Exception as error:
        if name not in [kind.__name__ for kind in type(error).__mro__]:
            raise
    else:
        raise AssertionError(f"The page says that this raises {name}, but it did not")
