"""Reading and writing files, through NumPy's own readers and writers."""

from gpuarray._core.routines import ROUTINES
from gpuarray._routines.files.npy import load, save, savez, savez_compressed
from gpuarray._routines.files.raw import fromfile, fromstring, tofile
from gpuarray._routines.files.tables import genfromtxt, loadtxt, savetxt

__all__ = [
    "fromfile",
    "fromstring",
    "genfromtxt",
    "load",
    "loadtxt",
    "save",
    "savetxt",
    "savez",
    "savez_compressed",
]

ROUTINES["ndarray.tofile"] = tofile
