"""`einsum` on typical contractions, timed as in ops.py.

python contractions.py cupy gpuarray [--json FILE]
"""

from functools import partial
from typing import Any

from harness import Cases, Put, main

# The subscripts, the extent of each label in alphabetical order, and `optimize`.
CONTRACTIONS = {
    "small matrix product": ("ij,jk->ik", (16, 16, 16), False),
    "small trace": ("ii", (16,), False),
    "small chain of 4": ("ij,jk,kl,lm->im", (16,) * 5, True),
    "matrix product": ("ij,kj->ki", (2048,) * 3, False),
    "batched product": ("bij,bjk->bik", (256, 128, 128, 128), False),
    "batched 3x3 rotations": ("nij,nj->ni", (3, 3, 1 << 20), False),
    "attention scores": ("bqhd,bkhd->bhqk", (8, 64, 16, 512, 512), False),
    "1x1 convolution": ("bchw,oc->bohw", (32, 128, 56, 128, 56), False),
    "tensor product": ("aibj,jcid->abcd", (48,) * 6, False),
    "row dots": ("ij,ij->i", (1 << 17, 128), False),
    "column dots": ("ij,ij->j", (1 << 17, 128), False),
    "whole dot": ("ij,ij->", (4096, 4096), False),
    "trace of a product": ("ij,ji->", (4096, 4096), False),
    "outer product": ("i,j->ij", (4096, 4096), False),
    "column sums": ("ij->j", (4096, 4096), False),
    "quadratic forms": ("ni,ij,nj->n", (64, 64, 1 << 17), True),
    "change of basis": ("pi,qj,ijkl,rk,sl->pqrs", (48,) * 8, True),
}


def cases(name: str, xp: Any, put: Put) -> Cases:
    table: Cases = {}
    for case, (subscripts, sizes, optimize) in CONTRACTIONS.items():
        extents = dict(zip(sorted(filter(str.isalpha, set(subscripts))), sizes, strict=True))
        shapes = [
            [extents[label] for label in term] for term in subscripts.split("->")[0].split(",")
        ]
        operands = [xp.random.random_sample(shape, "float32") for shape in shapes]
        table[case] = partial(xp.einsum, subscripts, *operands, optimize=optimize), 0
    return table


if __name__ == "__main__":
    main(cases)
