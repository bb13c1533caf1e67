add_custom_target(fuzzers)

# NAME_fuzzer from NAME_fuzzer.cc, and a short seeded run of it as a test.
function(add_fuzzer name library)
  add_executable(${name}_fuzzer ${name}_fuzzer.cc)
  target_link_libraries(${name}_fuzzer PRIVATE ${library})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name}_fuzzer)
  add_test(NAME fuzz/${name} COMMAND ${name}_fuzzer -seed=1 -runs=20000)
endfunction()

add_fuzzer(options agent_core)
add_fuzzer(reader cli_core)
add_fuzzer(control cli_core)
add_fuzzer(walker project_settings)
add_fuzzer(native common)
target_sources(native_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/agent/native/elf_symbols.cc
               ${PROJECT_SOURCE_DIR}/agent/native/function_name.cc)
add_fuzzer(locations cli_core)
target_sources(locations_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/agent/hotspot/code_location.cc)
