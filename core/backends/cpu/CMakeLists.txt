include(../platform/platform.cmake)

Python_add_library(_cpu_table MODULE WITH_SOABI
  fibers.cpp functions.cpp graphs.cpp grid.cpp memory.cpp processor.cpp streams.cpp table.cpp
  "${PLATFORM}/cpu_modules.cpp" "${PLATFORM}/machine.cpp" "${PLATFORM}/system.cpp"
  "${PLATFORM}/traps.cpp")
target_include_directories(_cpu_table PRIVATE .. ../../cuda)
target_link_libraries(_cpu_table PRIVATE ${PLATFORM_LIBRARIES})
target_compile_options(_cpu_table PRIVATE -Wall -Wextra ${SANITIZED_KERNEL_OPTIONS})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  # Fibers keep no shadow stack, so the library must not be marked as compatible with one.
  target_compile_options(_cpu_table PRIVATE -fcf-protection=none)
else()
  target_compile_options(_cpu_table PRIVATE -mbranch-protection=none)
endif()
gpuarray_place(_cpu_table gpuarray/_backends)
