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

function(wrap target macro symbol)
  target_compile_definitions(${target} PRIVATE ${macro}="${symbol}")
  target_link_options(${target} PRIVATE LINKER:--wrap=${symbol})
endfunction()
set(set_sample_target _ZN8spanprof5agent15SetSampleTargetEPKNS0_12SampleTargetE)
wrap(comparing_agent OPEN_CONNECTION
     _ZN8spanprof5agent10Connection4OpenEP7JavaVM_P7JNIEnv_RKNS0_5ClockERNS0_13CommandTargetE)
wrap(comparing_agent SET_SAMPLE_TARGET ${set_sample_target})

add_custom_target(test_agents DEPENDS comparing_agent hooking_agent misleading_agent)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_agent_library(stepping_agent agent_classes stepping_agent.cc)
  set_target_properties(stepping_agent PROPERTIES EXCLUDE_FROM_ALL ON OUTPUT_NAME spanprof
                        LIBRARY_OUTPUT_DIRECTORY stepping)
  wrap(stepping_agent SET_SAMPLE_TARGET ${set_sample_target})
  add_dependencies(test_agents stepping_agent)
endif()
