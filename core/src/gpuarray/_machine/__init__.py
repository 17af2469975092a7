"""What a machine has, and which wheel suits it: for the installer, first use and the doctor alike.

The meta-wheel ships this package, so it uses the standard library only.
"""
