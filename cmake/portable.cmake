# The toolchain of the packages. scripts/lib/portable.sh installs what it needs and sets:
#   SPANPROF_TARGET  x86_64-gnu or aarch64-gnu, against glibc 2.17; or the same with -musl
#   SPANPROF_TOOLS   the folder of the compilers and libraries
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SPANPROF_TARGET SPANPROF_TOOLS)
string(REGEX MATCH "^[^-]+" cpu ${SPANPROF_TARGET})
if(NOT cpu STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR ${cpu})
  set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${cpu}-static -L
                                    ${SPANPROF_TOOLS}/gcc-${cpu}/${cpu}-conda-linux-gnu/sysroot)
endif()

if(SPANPROF_TARGET MATCHES musl$)
  # Zig's Clang is the one at hand that has a C++ library for musl.
  set(SPANPROF_MUSL ON)
  set(CMAKE_C_COMPILER ${SPANPROF_TOOLS}/zig/${cpu}-cc)
  set(CMAKE_CXX_COMPILER ${SPANPROF_TOOLS}/zig/${cpu}-c++)
  # Abseil uses off64_t. Zig would add debug information, which takes long and is stripped.
  add_compile_options(-D_LARGEFILE64_SOURCE -g0)
  return()
endif()

set(CMAKE_C_COMPILER ${SPANPROF_TOOLS}/gcc-${cpu}/bin/${cpu}-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${SPANPROF_TOOLS}/gcc-${cpu}/bin/${cpu}-conda-linux-gnu-g++)
# Before glibc 2.34, these are libraries of their own.
set(CMAKE_CXX_STANDARD_LIBRARIES "-pthread -ldl -lrt")
set(SPANPROF_OLD_GLIBC ON)

# Debian's static libraries and their headers, and nothing of this machine's.
set(CMAKE_FIND_ROOT_PATH ${SPANPROF_TOOLS}/libraries-${cpu})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_LIBRARY_PATH /usr/lib/${cpu}-linux-gnu)
set(CMAKE_INCLUDE_PATH /usr/include/${cpu}-linux-gnu)
