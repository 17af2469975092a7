"""The nox sessions. Importing a module registers its own."""
