"""Runs the tests under sanitizers. See docs/sanitizers.md."""
