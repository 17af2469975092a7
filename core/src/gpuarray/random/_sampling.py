"""The methods of `Generator` that choose, shuffle, or draw several variables at once."""

__all__ = ["Sampling"]


class Sampling:
    """To be filled."""
