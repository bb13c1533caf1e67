find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  message(STATUS "No Catch2, so no unit tests; scripts/test installs it")
  return()
endif()
include(Catch)

add_custom_target(unit_tests)

# One program for the tests in a folder, or else in the SOURCES.
function(add_unit_tests folder)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" SOURCES)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc ${given_SOURCES})
  add_executable(${folder}_tests EXCLUDE_FROM_ALL ${sources})
  compile_as_one(${folder}_tests)
  target_link_libraries(${folder}_tests PRIVATE ${given_UNPARSED_ARGUMENTS} Catch2::Catch2WithMain)
  target_compile_options(${folder}_tests PRIVATE -O0)
  catch_discover_tests(${folder}_tests TEST_PREFIX ${folder}/ PROPERTIES TIMEOUT 300)
  add_dependencies(unit_tests ${folder}_tests)
endfunction()

add_unit_tests(agent agent_recording agent_classes cli_analysis)
add_unit_tests(control cli_control)
add_unit_tests(cli cli_commands agent_jfr agent_classes)
# The walker is all templates, so it can read either CPU's code on any machine.
foreach(cpu x86_64 aarch64)
  add_unit_tests(${cpu}_walker project_settings SOURCES walker/vm_walk_test.cc walker/${cpu}_test.cc)
  target_compile_definitions(${cpu}_walker_tests
                             PRIVATE SPANPROF_WALKS_AARCH64=$<STREQUAL:${cpu},aarch64>)
endforeach()

add_test(NAME "build/an include against the order of the folders is refused"
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.sh)

# Sanitizers add imports of their own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_test(NAME "agent/signal code imports only what is safe in a handler"
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_signal_imports.sh $<TARGET_FILE:agent_signal_unit>)
endif()
