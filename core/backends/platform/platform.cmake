# Sets PLATFORM to the folder of this system's sources, and PLATFORM_LIBRARIES to what they need.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "gpuarray builds on Linux only, not on ${CMAKE_SYSTEM_NAME}.")
endif()
set(PLATFORM "${CMAKE_CURRENT_LIST_DIR}/linux")
find_package(Threads REQUIRED)
set(PLATFORM_LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})
