# Abseil is built from source: the agent needs it static and position-independent, and
# distributions ship it as one or the other.
if(DEFINED ENV{SPANPROF_ABSEIL_DIR})
  set(default_abseil_dir $ENV{SPANPROF_ABSEIL_DIR})
elseif(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(default_abseil_dir $ENV{XDG_CACHE_HOME}/spanprof/abseil)
else()
  set(default_abseil_dir $ENV{HOME}/.cache/spanprof/abseil)
endif()
set(SPANPROF_ABSEIL_DIR ${default_abseil_dir} CACHE PATH "Abseil's source, 20220623 or later")

if(NOT EXISTS ${SPANPROF_ABSEIL_DIR}/absl/base/options.h)
  message(FATAL_ERROR "No Abseil source in ${SPANPROF_ABSEIL_DIR}. "
                      "Run scripts/build, or name a copy with -DSPANPROF_ABSEIL_DIR=DIR.")
endif()

# Debian's copy fixes absl::string_view and its kin as types of their own. We want the standard
# ones, so a copy of options.h that says so is included ahead of everything.
file(READ ${SPANPROF_ABSEIL_DIR}/absl/base/options.h abseil_options)
string(REGEX REPLACE "(#define ABSL_OPTION_USE_STD_[A-Z_]+) 0" "\\1 2" abseil_options
                     "${abseil_options}")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/abseil_options/absl/base/options.h
     CONTENT "${abseil_options}" @ONLY)
include_directories(BEFORE SYSTEM ${PROJECT_BINARY_DIR}/abseil_options)

set(ABSL_PROPAGATE_CXX_STD ON)
add_subdirectory(${SPANPROF_ABSEIL_DIR} abseil EXCLUDE_FROM_ALL SYSTEM)
set(parts absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::statusor absl::str_format
          absl::strings absl::time)

# Which files can share a unit is known for this release only.
get_directory_property(release DIRECTORY ${SPANPROF_ABSEIL_DIR} DEFINITION absl_VERSION)
if(NOT release STREQUAL 20220623)
  add_library(abseil INTERFACE)
  target_link_libraries(abseil INTERFACE ${parts})
  return()
endif()

# The sources of those parts and of what they need, in two units and not in ninety.
add_library(abseil STATIC)
while(parts)
  list(POP_FRONT parts part)
  if(NOT TARGET ${part} OR NOT part MATCHES ^absl:: OR part IN_LIST seen_parts)
    continue()
  endif()
  list(APPEND seen_parts ${part})
  get_property(needs TARGET ${part} PROPERTY INTERFACE_LINK_LIBRARIES)
  get_property(sources TARGET ${part} PROPERTY SOURCES)
  get_property(folder TARGET ${part} PROPERTY SOURCE_DIR)
  list(APPEND parts ${needs})
  list(FILTER sources INCLUDE REGEX "\\.cc$")
  list(TRANSFORM sources PREPEND ${folder}/)
  list(APPEND abseil_sources ${sources})
endwhile()
target_sources(abseil PRIVATE ${abseil_sources})
target_include_directories(abseil SYSTEM PUBLIC ${SPANPROF_ABSEIL_DIR})
target_compile_options(abseil PRIVATE -w $<$<CONFIG:Release>:-O1>)
set_target_properties(abseil PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${abseil_sources} PROPERTIES UNITY_GROUP most)
# These have file-local names that others have too.
list(FILTER abseil_sources INCLUDE REGEX "/(numbers|time|time_zone_posix)\\.cc$")
set_source_files_properties(${abseil_sources} PROPERTIES UNITY_GROUP rest)
