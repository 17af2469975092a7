"""What earlier releases wrote. Users have such files, so none is ever changed or made again."""

import pickle
from pathlib import Path

STORED = Path(__file__).parents[1] / "compat" / "stored"


def unpickled(name):
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())
