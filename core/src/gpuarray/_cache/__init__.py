"""Compiled code on disk. docs/cache.md gives the rules.

The toolkit wheels' build uses it too, so it needs nothing that is compiled.
"""
