# What gpuarray supports. After an edit, run `python ci/generate_matrix.py`.

pythons: ["3.11", "3.12", "3.13", "3.14"]
numpys: ["2.0", "2.1", "2.2", "2.3", "2.4", "2.5"]

# Compute capabilities are written without their point: 86 is 8.6.
nvidia:
  # Jetson's. Their machine code runs on no other GPU, and no other GPU's runs on them.
  tegra: [53, 62, 72, 87, 101, 110]
  # For a compute capability's major: the first CUDA that compiles for it, and that CUDA's driver.
  # Any toolkit below does for an earlier major. A later one needs at least the newest CUDA here.
  generations:
    9: {cuda: "11.8", driver: 520}
    10: {cuda: "12.8", driver: 570}
    11: {cuda: "13.0", driver: 580}
    12: {cuda: "12.8", driver: 570}

# The toolkit wheels, oldest CUDA first. Those with a directory in wheels/ can be built.
toolkits:
  cuda11x:
    # The toolkit's major version. The driver must support at least this one.
    cuda: 11
    minimum_driver: 450
    # Compute capabilities with machine code. Each also serves the later minors of its major.
    architectures: [35, 50, 60, 70, 72, 75, 80, 87, 90]
    # PTX, which the driver compiles for GPUs newer than all of the above.
    ptx: 90
    platforms: [linux-x86_64, linux-aarch64]
    # What gpuarray loads from the toolkit, and its package on PyPI. The extra `ctk` holds them all.
    libraries:
      libnvrtc.so.11.2: nvidia-cuda-nvrtc-cu11>=11.2,<12
  cuda12x:
    cuda: 12
    minimum_driver: 525
    architectures: [50, 60, 70, 72, 75, 80, 87, 90, 100, 101, 120]
    ptx: 120
    platforms: [linux-x86_64, linux-aarch64]
    libraries:
      libnvrtc.so.12: nvidia-cuda-nvrtc-cu12>=12,<13
  cuda13x:
    cuda: 13
    minimum_driver: 580
    architectures: [75, 80, 90, 100, 110, 120]
    ptx: 120
    platforms: [linux-x86_64, linux-aarch64]
    libraries:
      libnvrtc.so.13: nvidia-cuda-nvrtc>=13,<14
  rocm:
    # The major versions of the HIP runtime, which comes with ROCm and not from PyPI.
    hip: [6, 7]
    gfx: [gfx90a, gfx942, gfx1100, gfx1200]
    platforms: [linux-x86_64]
