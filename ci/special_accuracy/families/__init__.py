"""Each module here is a section of the page: a `TITLE` and its `CASES`."""
