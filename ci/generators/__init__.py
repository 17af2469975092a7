"""The files that follow from the matrix. Each module's `files` gives their contents by path."""
