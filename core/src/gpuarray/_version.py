"""The version that every distribution of the project carries."""

__version__ = "0.1.0"
"""The release that is installed."""
