# Joins the report's HTML, style sheets and scripts into one page, held by a C++ source file.
#
# The scripts are ES modules, so that tools can check them. Here they lose their import lines and
# become one module, so top-level names must differ among them, and only main.js, which comes last,
# may use another's at the top level.

function(embed_page target folder)
  file(GLOB parts CONFIGURE_DEPENDS ${folder}/*.html ${folder}/*.css ${folder}/*.js)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/page_template.cc)
  add_custom_command(OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DSOURCE=${source}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${parts} ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  target_sources(${target} PRIVATE ${source})
endfunction()

if(NOT CMAKE_SCRIPT_MODE_FILE)
  return()
endif()

# Reads the files with the extension of `special`: that one first or last, the others by name.
function(read_joined result special where)
  cmake_path(GET special EXTENSION extension)
  file(GLOB files ${FOLDER}/*${extension})
  list(REMOVE_ITEM files ${FOLDER}/${special})
  list(${where} files ${FOLDER}/${special})
  foreach(file IN LISTS files)
    file(READ ${file} text)
    string(APPEND joined "${text}")
  endforeach()
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

read_joined(styles theme.css PREPEND)
read_joined(scripts main.js APPEND)
string(REGEX REPLACE "\nimport {[^}]*} from '[^']*';" "" scripts "\n${scripts}")
file(READ ${FOLDER}/page.html page)
string(REPLACE "@STYLES@" "${styles}" page "${page}")
string(REPLACE "@SCRIPTS@" "${scripts}" page "${page}")
file(WRITE ${SOURCE} "#include \"cli/report/page_template.h\"
std::string_view spanprof::PageTemplate() { return R\"spanprof(${page})spanprof\"; }
")
