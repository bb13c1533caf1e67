# Each source folder is a target, and includes run one way: a folder can use only folders that were
# declared before it, and the build fails if it includes any other.
#
#   add_folder(agent/wall USES agent/waits UNIT agent_core LIBRARIES ... OPTIONS ...)
#
# makes the target agent_wall of that folder and those in it; `agent` and `cli` have only their own
# files. What a used folder uses can be used too.
#
# Most of a file's time, in the compiler and in clang-tidy, goes into library headers and their
# templates. So a folder is compiled as one unit, together with the others of the same UNIT, and
# file-local names must differ within that.
option(SPANPROF_UNIT_PER_FOLDER "Slower for a first build, but quicker after a small change" OFF)

function(compile_as_one target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

function(add_folder path)
  cmake_parse_arguments(PARSE_ARGV 1 folder OBJECT UNIT "USES;LIBRARIES;OPTIONS")
  string(REPLACE / _ target ${path})
  set(patterns ${PROJECT_SOURCE_DIR}/${path}/*.h ${PROJECT_SOURCE_DIR}/${path}/*.cc)
  if(path MATCHES /)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
  else()
    file(GLOB files CONFIGURE_DEPENDS ${patterns})
  endif()

  set(visible ${path})
  foreach(used IN LISTS folder_USES)
    get_property(below GLOBAL PROPERTY visible_from_${used})
    if(NOT below)
      message(FATAL_ERROR "${path} cannot use ${used}, which is not declared before it")
    endif()
    list(APPEND visible ${below})
  endforeach()
  list(REMOVE_DUPLICATES visible)
  set_property(GLOBAL PROPERTY visible_from_${path} ${visible})

  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.includes)
  add_custom_command(OUTPUT ${stamp} VERBATIM COMMENT "Checking the includes of ${path}"
    COMMAND ${PROJECT_SOURCE_DIR}/cmake/check_includes.sh "$<JOIN:${visible}, >" ${files}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/check_includes.sh)
  add_custom_target(${target}_includes ALL DEPENDS ${stamp})

  list(TRANSFORM folder_USES REPLACE / _)
  set(needs project_settings ${folder_USES} ${folder_LIBRARIES})
  list(FILTER files INCLUDE REGEX "\\.cc$")
  if(folder_OBJECT)
    set(unit ${target})
    add_library(${unit} OBJECT)
  else()
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${needs})
    if(NOT files)
      return()
    endif()
    set(unit ${target}_unit)
    if(folder_UNIT AND NOT SPANPROF_UNIT_PER_FOLDER)
      set(unit ${folder_UNIT})
    endif()
    if(NOT TARGET ${unit})
      add_library(${unit} STATIC)
    endif()
    target_link_libraries(${target} INTERFACE ${unit})
  endif()
  target_sources(${unit} PRIVATE ${files})
  target_link_libraries(${unit} PUBLIC ${needs})
  target_compile_options(${unit} PRIVATE ${folder_OPTIONS})
  compile_as_one(${unit})
endfunction()
