find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
# Static where the distribution has them so, for a command that runs wherever it is copied.
find_library(LZ4_LIBRARY NAMES liblz4.a lz4 REQUIRED)
find_library(RE2_LIBRARY NAMES libre2.a re2 REQUIRED)
find_library(ZLIB_LIBRARY NAMES libz.a z REQUIRED)

# From the bottom up; docs/architecture.md says what each holds.
add_folder(cli/text USES common)
add_folder(cli/control USES cli/text)
add_folder(cli/input USES common LIBRARIES ${LZ4_LIBRARY} ${ZLIB_LIBRARY})
add_folder(cli/jfr USES cli/input events)
add_folder(cli/profile USES cli/jfr)
add_folder(cli/analysis USES cli/profile cli/text LIBRARIES ${RE2_LIBRARY})
add_folder(cli/timeline USES cli/analysis)
add_folder(cli/why USES cli/timeline)
add_folder(cli/render USES cli/why)
add_folder(cli/export USES cli/analysis)
add_folder(cli/report USES cli/export cli/render)
add_folder(cli/commands USES cli/control cli/report)
add_folder(cli OBJECT USES cli/commands LIBRARIES CLI11::CLI11)

target_link_libraries(cli_text PUBLIC nlohmann_json::nlohmann_json)
target_include_directories(cli_export SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
include(${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake)
embed_page(cli_report ${CMAKE_CURRENT_SOURCE_DIR}/report/page)
# CLI11 takes long to optimize, and runs once.
target_compile_options(cli PRIVATE -O0)

add_executable(command)
target_link_libraries(command PRIVATE cli)
target_link_options(command PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
set_target_properties(command PROPERTIES OUTPUT_NAME spanprof
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
