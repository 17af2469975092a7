# What gpuarray supports. After an edit, run `python ci/generate_matrix.py`: it checks this file and
# writes all that follows from it. docs/packaging.md describes the fields.

pythons: ["3.11", "3.12", "3.13", "3.14"]

# Each NumPy, with those of the Pythons that it has wheels for.
numpys:
  "2.0": ["3.11", "3.12"]
  "2.1": ["3.11", "3.12", "3.13"]
  "2.2": ["3.11", "3.12", "3.13"]
  "2.3": ["3.11", "3.12", "3.13", "3.14"]
  "2.4": ["3.11", "3.12", "3.13", "3.14"]
  "2.5": ["3.12", "3.13", "3.14"]
  "2.6": ["3.12", "3.13", "3.14"]

platforms:
  linux-x86_64: {manylinux: manylinux_2_28, runner: ubuntu-24.04}
  linux-aarch64: {manylinux: manylinux_2_28, runner: ubuntu-24.04-arm}

cpu:
  image: python:3.13-slim

# The extras that every distribution has, since they suit any back end.
extras:
  dask: ["dask[array,distributed]>=2025.1"]
  # 4.1 is the first with wheels, which load whichever MPI they find.
  mpi: [mpi4py>=4.1, mpich>=4]
  mpi4py: [mpi4py>=4.1]
  optuna: [optuna>=3]

# Compute capabilities are written without their point: 86 is 8.6.
nvidia:
  # Jetson's. Their machine code runs on no other GPU, and no other GPU's runs on them.
  tegra: [53, 62, 72, 87, 88, 101, 110]
  # NVRTC compiles for these Jetsons (Nano, TX1, TX2), but their last driver is CUDA 10.2's.
  stranded: [53, 62]
  # For a compute capability's major: the first CUDA that compiles for it, and that CUDA's driver.
  # Any toolkit below does for an earlier major. A later one needs at least the newest CUDA here.
  generations:
    9: {cuda: "11.8", driver: 520}
    10: {cuda: "12.8", driver: 570}
    11: {cuda: "13.0", driver: 580}
    12: {cuda: "12.8", driver: 570}

# The toolkit wheels, oldest CUDA first.
toolkits:
  cuda11x:
    cuda: 11
    oldest: "11.2"
    # NVRTC 11.2 leaves the second member of `{x, T{}}` unset, which makes complex sums wrong.
    minimum_nvrtc: "11.3"
    minimum_driver: 450
    architectures: [35, 50, 60, 70, 72, 75, 80, 87, 90]
    ptx: 90
    platforms: [linux-x86_64, linux-aarch64]
    build_requires:
      - nvidia-cuda-nvrtc-cu11==11.8.*
      - nvidia-cuda-runtime-cu11==11.8.*
      # The library first came with CUDA 12.4. What it packs is in CUDA 11's format.
      - nvidia-nvfatbin-cu12==12.4.*
      - lz4>=4
    libraries:
      libnvrtc.so.11.2: nvidia-cuda-nvrtc-cu11>=11.3,<12
      libcublas.so.11: nvidia-cublas-cu11>=11,<12
      libcusolver.so.11: nvidia-cusolver-cu11>=11,<12
      libcufft.so.10: nvidia-cufft-cu11>=10,<11
    nccl: nvidia-nccl-cu11>=2.18,<3
    headers:
      runtime: nvidia-cuda-runtime-cu11>=11,<12
      crt: nvidia-cuda-nvcc-cu11>=11,<12
      cccl: nvidia-cuda-cccl-cu11>=11.8.89.post1,<12
      curand: nvidia-curand-cu11>=10,<11
    test_compilers:
      - nvidia-cuda-nvrtc-cu11==11.7.*; platform_machine == 'x86_64'
      - nvidia-cuda-nvrtc-cu11==11.8.*
    image: python:3.13-slim
    hardware: [H100, H200]
  cuda12x:
    cuda: 12
    oldest: "12.0"
    minimum_driver: 525
    architectures: [50, 60, 70, 72, 75, 80, 87, 90, 100, 101, 120]
    ptx: 120
    platforms: [linux-x86_64, linux-aarch64]
    build_requires:
      - nvidia-cuda-nvrtc-cu12==12.9.*
      - nvidia-cuda-runtime-cu12==12.9.*
      - nvidia-nvfatbin-cu12==12.9.*
      - lz4>=4
    libraries:
      libnvrtc.so.12: nvidia-cuda-nvrtc-cu12>=12,<13
      libcublas.so.12: nvidia-cublas-cu12>=12,<13
      libcusolver.so.11: nvidia-cusolver-cu12>=11,<12
      libcufft.so.11: nvidia-cufft-cu12>=11,<12
    nccl: nvidia-nccl-cu12>=2.18,<3
    headers:
      runtime: nvidia-cuda-runtime-cu12>=12,<13
      crt: nvidia-cuda-nvcc-cu12>=12,<13
      # Up to 12.2 at least, its wheels lack the files with no suffix, such as cuda/std/type_traits.
      cccl: nvidia-cuda-cccl-cu12>=12.4,<13
      curand: nvidia-curand-cu12>=10,<11
    test_compilers:
      - nvidia-cuda-nvrtc-cu12==12.0.*; platform_machine == 'x86_64'
      - nvidia-cuda-nvrtc-cu12==12.9.*
    image: python:3.13-slim
    hardware: [H100, H200]
  cuda13x:
    cuda: 13
    oldest: "13.0"
    minimum_driver: 580
    architectures: [75, 80, 87, 88, 90, 100, 110, 120]
    ptx: 120
    platforms: [linux-x86_64, linux-aarch64]
    build_requires:
      - nvidia-cuda-nvrtc==13.0.*
      - nvidia-cuda-runtime==13.0.*
      - nvidia-nvfatbin==13.0.*
    libraries:
      libnvrtc.so.13: nvidia-cuda-nvrtc>=13,<14
      libcublas.so.13: nvidia-cublas>=13,<14
      libcusolver.so.12: nvidia-cusolver>=12,<13
      libcufft.so.12: nvidia-cufft>=12,<13
    nccl: nvidia-nccl-cu13>=2.27,<3
    headers:
      runtime: nvidia-cuda-runtime>=13,<14
      crt: nvidia-cuda-crt>=13,<14
      cccl: nvidia-cuda-cccl>=13,<14
      curand: nvidia-curand>=10.4,<11
    test_compilers: [nvidia-cuda-nvrtc==13.0.*, nvidia-cuda-nvrtc==13.5.*]
    image: python:3.13-slim
    hardware: [H100, H200]
  # Compiled, not run on hardware.
  rocm:
    hip: [6, 7]
    gfx: [gfx90a, gfx942, gfx1100, gfx1200]
    platforms: [linux-x86_64]
    conda: [hip-runtime-amd=6.3.3]
    image: rocm/dev-ubuntu-24.04:6.4
    hardware: []
