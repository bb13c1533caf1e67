add_agent_library(comparing_agent agent_classes comparing_agent.cc)
set_target_properties(comparing_agent PROPERTIES EXCLUDE_FROM_ALL ON)

add_library(misleading_agent SHARED EXCLUDE_FROM_ALL misleading_agent.cc)
target_link_libraries(misleading_agent PRIVATE jdk_headers ${CMAKE_DL_LIBS})
target_link_options(misleading_agent PRIVATE -static-libstdc++ -static-libgcc)

# A copy with more hooks, which show the live tests what they were given.
file(GLOB test_hooks CONFIGURE_DEPENDS hooks/*.java)
embed_classes(hooking_classes ${test_hooks})
add_agent_library(hooking_agent hooking_classes)
# By this name, it also serves the commands that are sent to the real one.
set_target_properties(hooking_agent PROPERTIES EXCLUDE_FROM_ALL ON OUTPUT_NAME spanprof
                      LIBRARY_OUTPUT_DIRECTORY hooking)

function(wrap macro symbol)
  target_compile_definitions(comparing_agent PRIVATE ${macro}="${symbol}")
  target_link_options(comparing_agent PRIVATE LINKER:--wrap=${symbol})
endfunction()
wrap(OPEN_CONNECTION _ZN8spanprof5agent10Connection4OpenEP7JavaVM_P7JNIEnv_RKNS0_5ClockERNS0_13CommandTargetE)
wrap(SET_SAMPLE_TARGET _ZN8spanprof5agent15SetSampleTargetEPKNS0_12SampleTargetE)
