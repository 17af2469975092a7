# Instruments everything that is built, for `nox -s sanitize`. See docs/sanitizers.md.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  message(FATAL_ERROR "GPUARRAY_SANITIZE needs GCC, not ${CMAKE_CXX_COMPILER_ID}. Set CXX=g++.")
endif()

# A run goes on after a report, so that it finds every fault. `undefined` leaves out division of a
# float by zero, which IEEE 754 defines. `vptr` needs RTTI, which kernels are compiled without.
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=vptr
  -fsanitize-recover=address -fno-omit-frame-pointer -g1)
add_compile_options(${sanitizers})
add_link_options(${sanitizers})

# Cython's output takes several times as long to compile with the optimiser, and little time to run.
set(CMAKE_CXX_FLAGS_RELEASE "-O0")
# NVRTC has no -fwrapv, so a signed overflow in a kernel is a fault even though the CPU would wrap.
set(SANITIZED_KERNEL_OPTIONS -O1 -fno-wrapv)

# gpuarray/_backends/host_compiler.py reads this, and instruments what it compiles likewise.
list(JOIN sanitizers " " common)
list(JOIN SANITIZED_KERNEL_OPTIONS " " for_kernels)
file(WRITE "${CMAKE_BINARY_DIR}/sanitizers.txt" "${common} ${for_kernels}\n")
if(GPUARRAY_IN_PLACE)
  file(COPY "${CMAKE_BINARY_DIR}/sanitizers.txt" DESTINATION "${PACKAGE_ROOT}/gpuarray/_backends")
else()
  install(FILES "${CMAKE_BINARY_DIR}/sanitizers.txt" DESTINATION gpuarray/_backends)
endif()
