# What gpuarray supports. After an edit, run `python ci/generate_matrix.py`.

pythons: ["3.11", "3.12", "3.13", "3.14"]
numpys: ["2.0", "2.1", "2.2", "2.3", "2.4", "2.5"]

# One entry for each directory of wheels/, oldest toolkit first.
toolkits:
  cuda13x:
    # The toolkit's major version. The driver must support at least this one.
    cuda: 13
    minimum_driver: 580
    # Compute capabilities with machine code. Each also serves the later minors of its major.
    architectures: [75, 80, 90, 100, 110, 120]
    # PTX, which the driver compiles for GPUs newer than all of the above.
    ptx: 120
    platforms: [linux-x86_64, linux-aarch64]
