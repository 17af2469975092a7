"""Runs the lines of Python that tables of cases are written in."""


def evaluate(source, names):
    """The value of the last of these statements, which `; ` separates."""
    *statements, last = source.split("; ")
    exec("\n".join(statements), names)
    return eval(last, names)
