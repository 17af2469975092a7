KERNELS = [
    ("krylov/conjugate_gradient.cuh", "krylov::ConjugateGradient<c64>", 256, 4),
    ("krylov/lanczos.cuh", "krylov::Measure<f32>", 256, 4),
    ("krylov/lanczos.cuh", "krylov::Sweep<c128>", 256, 2),
]
