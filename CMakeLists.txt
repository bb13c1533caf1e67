cmake_minimum_required(VERSION 3.25)
project(spanprof VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options(-ffunction-sections -fdata-sections)
# As on x86-64, so that code means the same on both CPUs.
add_compile_options(-fsigned-char)
# GCC otherwise keeps collecting its garbage in units as large as ours.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=500000>)

include(cmake/abseil.cmake)
include(cmake/folders.cmake)
include(cmake/jdk.cmake)
include(cmake/embed_classes.cmake)

# Settings of our own code, which Abseil's does not get.
add_library(project_settings INTERFACE)
target_include_directories(project_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(project_settings INTERFACE SPANPROF_VERSION="${PROJECT_VERSION}")
target_compile_options(project_settings INTERFACE -Wall -Wextra)
if(SPANPROF_OLD_GLIBC)
  add_library(old_glibc OBJECT packaging/old_glibc.c)
  target_link_libraries(project_settings INTERFACE $<TARGET_OBJECTS:old_glibc>)
endif()

add_folder(common LIBRARIES abseil)
add_folder(events USES common)
add_subdirectory(agent)
if(SPANPROF_MUSL)
  return()
endif()
add_subdirectory(cli)
add_subdirectory(java)
include(cmake/packages.cmake)

enable_testing()
add_subdirectory(tests)
