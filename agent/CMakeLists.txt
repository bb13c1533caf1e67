if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Every such CPU either has PREFETCHW or ignores it.
  add_compile_options(-mprfchw)
else()
  add_compile_options(-mbranch-protection=standard)
endif()
if(NOT SPANPROF_MUSL)
  # Line numbers, for the report of a JVM that crashed.
  add_compile_options(-g1)
endif()

# From the bottom up; docs/architecture.md says what each holds.
add_folder(agent/base USES events)
add_folder(agent/arch USES agent/base)
add_folder(agent/os USES agent/arch UNIT agent_core LIBRARIES ${CMAKE_DL_LIBS})
add_folder(agent/options USES agent/os UNIT agent_core)
add_folder(agent/signal USES agent/os)
add_folder(agent/spans USES agent/signal UNIT agent_core)
add_folder(agent/threads USES agent/spans UNIT agent_core)
add_folder(agent/sampling USES agent/threads UNIT agent_core)
add_folder(agent/jfr USES agent/threads UNIT agent_core)
add_folder(agent/native USES agent/jfr UNIT agent_core)
add_folder(agent/hotspot USES agent/native UNIT agent_core LIBRARIES jdk_headers)
add_folder(agent/channels USES agent/hotspot UNIT agent_core)
add_folder(agent/writer USES agent/channels agent/options UNIT agent_core)
add_folder(agent/jni USES agent/channels agent/options UNIT agent_core)
add_folder(agent/waits USES agent/channels agent/options UNIT agent_core)
add_folder(agent/allocations USES agent/waits UNIT agent_core)
add_folder(agent/stops USES agent/waits UNIT agent_core)
add_folder(agent/wall USES agent/waits UNIT agent_core)
add_folder(agent/probes USES agent/wall UNIT agent_core)
add_folder(agent/rewrite USES agent/jni UNIT agent_core)
add_folder(agent/recording USES agent/rewrite agent/probes agent/allocations agent/sampling
           agent/stops agent/writer UNIT agent_core)
add_folder(agent OBJECT USES agent/recording)

embed_classes(agent_classes)

function(add_agent_library target classes)
  add_library(${target} SHARED ${ARGN})
  target_link_libraries(${target} PRIVATE agent ${classes})
  set(exports ${PROJECT_SOURCE_DIR}/agent/exports.map)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
  # nodelete: the JVM unloads an agent whose attach fails, but handlers and hooks point into it.
  # now: lazy binding must not happen inside a signal handler.
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
                      -Wl,--version-script=${exports}
                      -Wl,--gc-sections,--as-needed,-z,nodelete,-z,now,-z,relro)
endfunction()

add_agent_library(agent_library agent_classes)
set_target_properties(agent_library PROPERTIES OUTPUT_NAME spanprof
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# musl knows a library by its bare name only once it has searched for that name. The command calls
# the agent so, and therefore this one depends on itself.
if(SPANPROF_MUSL)
  target_link_options(agent_library PRIVATE -Wl,--undefined-version) # It has no JVM_OnLoad.
  add_library(own_name SHARED ${PROJECT_SOURCE_DIR}/packaging/nothing.c)
  set_target_properties(own_name PROPERTIES OUTPUT_NAME spanprof LIBRARY_OUTPUT_DIRECTORY own_name)
  target_link_libraries(agent_library PRIVATE -Wl,--no-as-needed own_name)
  set_target_properties(agent_library PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
endif()
