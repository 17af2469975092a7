cmake_minimum_required(VERSION 3.21)
project(gpuarray_core LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

option(GPUARRAY_IN_PLACE "Put the binaries beside the sources, for development" OFF)
set(PACKAGE_ROOT "${CMAKE_CURRENT_SOURCE_DIR}/src")

option(GPUARRAY_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
if(GPUARRAY_SANITIZE)
  include(sanitizers.cmake)
elseif(GPUARRAY_IN_PLACE)
  file(REMOVE "${PACKAGE_ROOT}/gpuarray/_backends/sanitizers.txt")
endif()

# Sends a built target to `folder`, a path that starts with gpuarray/.
function(gpuarray_place target folder)
  if(GPUARRAY_IN_PLACE)
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PACKAGE_ROOT}/${folder}")
  else()
    set_target_properties(${target} PROPERTIES
      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/${folder}")
    install(TARGETS ${target} LIBRARY DESTINATION "${folder}")
  endif()
endfunction()

# One extension module for each .pyx file. gpuarray/_core/array.pyx is the target _core_array.
file(GLOB_RECURSE cython_sources CONFIGURE_DEPENDS RELATIVE "${PACKAGE_ROOT}" "${PACKAGE_ROOT}/*.pyx")
foreach(source IN LISTS cython_sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET source STEM name)
  cmake_path(GET folder FILENAME layer)
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/${layer}_${name}.cpp")
  add_custom_command(
    OUTPUT "${generated}"
    COMMAND Python::Interpreter -m cython --cplus -3 --depfile -I "${PACKAGE_ROOT}"
            -X auto_pickle=False,binding=False,embedsignature=True,embedsignature.format=clinic
            "${PACKAGE_ROOT}/${source}" -o "${generated}"
    DEPENDS "${PACKAGE_ROOT}/${source}"
    DEPFILE "${generated}.dep"
    VERBATIM)
  Python_add_library(${layer}_${name} MODULE WITH_SOABI "${generated}")
  set_target_properties(${layer}_${name} PROPERTIES OUTPUT_NAME ${name})
  target_include_directories(${layer}_${name} PRIVATE
    backends cuda "${PACKAGE_ROOT}/${folder}" "${PACKAGE_ROOT}/gpuarray/_core")
  target_compile_definitions(${layer}_${name} PRIVATE CYTHON_CLINE_IN_TRACEBACK=0)
  gpuarray_place(${layer}_${name} "${folder}")
endforeach()

# Large transfers share their work among threads.
include(backends/platform/platform.cmake)
target_sources(_runtime_transfer PRIVATE "${PLATFORM}/machine.cpp" "${PLATFORM}/system.cpp")
target_link_libraries(_runtime_transfer PRIVATE ${PLATFORM_LIBRARIES})

# The kernel sources travel with the package, for tier 1.
if(GPUARRAY_IN_PLACE)
  file(CREATE_LINK ../../../cuda "${PACKAGE_ROOT}/gpuarray/_backends/include" SYMBOLIC)
else()
  install(DIRECTORY cuda/ DESTINATION gpuarray/_backends/include)
endif()

add_subdirectory(backends/cpu)

# Tier 0 for the CPU: one shared object for each module of the catalogue.
set(module_folder "${CMAKE_CURRENT_BINARY_DIR}/modules")
execute_process(
  COMMAND "${Python_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/tools/generate_modules.py" "${module_folder}"
  OUTPUT_VARIABLE modules
  COMMAND_ERROR_IS_FATAL ANY)
file(GLOB_RECURSE kernel_tables "${PACKAGE_ROOT}/gpuarray/_kernels/*.py")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_tables})
add_custom_target(kernel_modules)
foreach(module IN LISTS modules)
  set_source_files_properties("${module_folder}/${module}.cu" PROPERTIES LANGUAGE CXX)
  add_library(module_${module} MODULE "${module_folder}/${module}.cu")
  set_target_properties(module_${module} PROPERTIES PREFIX "" SUFFIX ".so" OUTPUT_NAME ${module})
  target_include_directories(module_${module} PRIVATE cuda)
  # The same arithmetic as gpuarray/_backends/host_compiler.py asks for. GCC 12 loses roundings in
  # the vectoriser of straight-line code. That of loops stays: it makes `a + a` thrice as fast.
  target_compile_options(module_${module} PRIVATE
    -ffp-contract=off -fno-math-errno -fno-strict-aliasing -fwrapv -fno-tree-slp-vectorize
    ${SANITIZED_KERNEL_OPTIONS})
  gpuarray_place(module_${module} gpuarray/_backends/modules)
  add_dependencies(kernel_modules module_${module})
endforeach()
