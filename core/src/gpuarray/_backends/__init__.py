"""Back ends: finding them, choosing one, and their compilers."""
