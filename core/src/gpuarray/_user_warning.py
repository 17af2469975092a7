"""Warns at the user's line, where the number of our own frames above it is not fixed."""

import os
import sys
import warnings

__all__ = ["warn_user"]


def warn_user(message: str, category: type[Warning] = RuntimeWarning) -> None:
    """Warn at the nearest line that lies outside the package."""
    package = os.path.dirname(__file__) + os.sep
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
