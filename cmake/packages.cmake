# What is installed, and the packages made of it. The command finds the agent at ../lib, and the jar
# finds it beside itself, so the tree can be moved as a whole.
install(TARGETS command RUNTIME DESTINATION bin)
install(TARGETS agent_library LIBRARY DESTINATION lib)
install(FILES ${PROJECT_BINARY_DIR}/lib/spanprof.jar DESTINATION lib)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME spanprof)
install(FILES README.md DESTINATION share/doc/spanprof)
install(DIRECTORY docs DESTINATION share/doc/spanprof)
# From scripts/package.
install(FILES ${PROJECT_BINARY_DIR}/lib/musl/libspanprof.so DESTINATION lib/musl OPTIONAL)
# From scripts/jars, which needs Maven.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/build/maven DESTINATION share/spanprof OPTIONAL)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_SOURCE_DIR}/build/packages)
set(CPACK_PACKAGE_FILE_NAME spanprof-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "JVM profiler that tells why slow requests were slow")
set(CPACK_PACKAGE_DESCRIPTION "An agent samples a JVM's threads and records them with the
application's spans in a JFR file; a command joins the two and ranks the causes.")
set(CPACK_PACKAGE_CONTACT "The spanprof project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
string(REPLACE x86_64 amd64 architecture ${CMAKE_SYSTEM_PROCESSOR})
string(REPLACE aarch64 arm64 CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${architecture})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.17)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libcurl4 | libcurl4t64")
include(CPack)
