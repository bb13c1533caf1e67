find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
include_directories(SYSTEM ${PROTOZERO_INCLUDE_DIR})
# Only its header: the library is loaded by the commands that send.
find_path(CURL_INCLUDE_DIR curl/curl.h REQUIRED)
include_directories(SYSTEM ${CURL_INCLUDE_DIR})
# Static where the distribution has them so, for a command that runs wherever it is copied.
find_library(ARCHIVE_LIBRARY NAMES libarchive.a archive REQUIRED)
find_library(LZ4_LIBRARY NAMES liblz4.a lz4 REQUIRED)
find_library(LZMA_LIBRARY NAMES liblzma.a lzma REQUIRED)
find_library(RE2_LIBRARY NAMES libre2.a re2 REQUIRED)
find_library(ZLIB_LIBRARY NAMES libz.a z REQUIRED)
find_library(ZSTD_LIBRARY NAMES libzstd.a zstd REQUIRED)

# What runs for each span or sample is in the first two units. The third mostly words results, and is
# optimized less, which saves a quarter of its time to build.
set(reading UNIT cli_reading OPTIONS -fno-exceptions)
set(explaining UNIT cli_explaining OPTIONS -fno-exceptions)
set(wording UNIT cli_wording OPTIONS $<$<CONFIG:Release>:-O1>)

# From the bottom up; docs/architecture.md says what each holds.
add_folder(cli/text USES common ${wording} LIBRARIES nlohmann_json::nlohmann_json)
add_folder(cli/control USES cli/text ${wording})
add_folder(cli/input USES common ${reading}
           LIBRARIES ${ARCHIVE_LIBRARY} ${LZ4_LIBRARY} ${LZMA_LIBRARY} ${ZLIB_LIBRARY} ${ZSTD_LIBRARY})
add_folder(cli/jfr USES cli/input events ${reading})
add_folder(cli/profile USES cli/jfr ${reading})
add_folder(cli/analysis USES cli/profile cli/text ${reading} LIBRARIES ${RE2_LIBRARY})
add_folder(cli/timeline USES cli/analysis ${explaining})
add_folder(cli/culprits USES cli/timeline ${explaining})
add_folder(cli/why USES cli/culprits ${explaining})
add_folder(cli/render USES cli/why ${wording})
add_folder(cli/export USES cli/analysis ${wording})
add_folder(cli/report USES cli/export cli/render ${wording})
add_folder(cli/otlp USES cli/export cli/timeline ${wording} LIBRARIES ${CMAKE_DL_LIBS})
add_folder(cli/commands USES cli/control cli/otlp cli/report ${wording})
add_folder(cli OBJECT USES cli/commands LIBRARIES CLI11::CLI11)

include(${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake)
add_library(page_template STATIC)
target_link_libraries(page_template PRIVATE project_settings)
embed_page(page_template ${CMAKE_CURRENT_SOURCE_DIR}/report/page)
target_link_libraries(cli_report INTERFACE page_template)
# CLI11 takes long to optimize, and runs once. But not -O0: the linker keeps this unit's copies of the
# library's templates, such as std::string's, for all the others.
target_compile_options(cli PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(command)
target_link_libraries(command PRIVATE cli)
target_link_options(command PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
set_target_properties(command PROPERTIES OUTPUT_NAME spanprof
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
