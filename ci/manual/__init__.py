"""The Sphinx extension that writes the manual's reference from the code.

| module | job |
|---|---|
| `definitions` | finds the line of the checkout that defines a public name |
| `descriptions` | a name's signatures and docstring |
| `counterparts` | what NumPy, SciPy or NVIDIA call it, and where their manuals have that |
| `entries` | those three together, for every public name |
| `contents` | sorts the entries into the pages of `docs/reference/contents.toml` |
| `pages` | writes those as Markdown |
| `links` | links names, aliases and files once Sphinx has read a page |
| `source_pages` | shows the files that are linked to |
| `extension` | tells Sphinx when to do each |
"""

__all__: list[str] = []
