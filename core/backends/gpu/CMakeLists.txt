# The build of every toolkit wheel. wheels/<name>/pyproject.toml points here.
cmake_minimum_required(VERSION 3.26)
project(gpuarray_toolkit LANGUAGES CXX)
include(../platform/platform.cmake)

set(GPUARRAY_TOOLKIT "" CACHE STRING "An entry of compat_matrix.yaml, such as cuda13x")
set(GPUARRAY_VENDOR "" CACHE STRING "The folder of that toolkit's API: cuda or hip")
set(package "gpuarray_${GPUARRAY_TOOLKIT}")
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
find_package(Python REQUIRED COMPONENTS Interpreter Development.SABIModule)

set(tool "${Python_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/toolkit_build"
  --toolkit "${GPUARRAY_TOOLKIT}")

Python_add_library(_table MODULE USE_SABI 3.11 WITH_SOABI
  driver.cpp extension.cpp modules.cpp table.cpp
  ${GPUARRAY_VENDOR}/images.cpp ${GPUARRAY_VENDOR}/vendor.cpp "${PLATFORM}/system.cpp")
target_include_directories(_table PRIVATE . .. ${GPUARRAY_VENDOR})
if(GPUARRAY_VENDOR STREQUAL "cuda")
  execute_process(COMMAND ${tool} headers
    OUTPUT_VARIABLE cuda_headers OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  target_include_directories(_table SYSTEM PRIVATE "${cuda_headers}")
endif()
target_compile_options(_table PRIVATE -Wall -Wextra -fno-exceptions -fno-rtti)
target_link_options(_table PRIVATE LINKER:--as-needed)
target_link_libraries(_table PRIVATE ${PLATFORM_LIBRARIES})
install(TARGETS _table LIBRARY DESTINATION "${package}")

# Always runs: the tool's own cache knows what has changed.
string(TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" platform)
add_custom_target(kernels ALL
  COMMAND ${tool} package --platform "${platform}" "${CMAKE_CURRENT_BINARY_DIR}/${package}"
  USES_TERMINAL VERBATIM)
install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${package}" DESTINATION .)
if(SKBUILD)
  install(FILES ../../../LICENSE DESTINATION "${SKBUILD_METADATA_DIR}/licenses")
endif()
