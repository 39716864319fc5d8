# The agent's side of `record`. It needs no CUDA, which only the injected library touches.
add_library(smscope_spool STATIC)
smscope_sources(smscope_spool spool)

add_library(smscope_record OBJECT)
smscope_sources(smscope_record .)
target_link_libraries(smscope_record PRIVATE smscope_core)
target_sources(smscope_gpu PRIVATE $<TARGET_OBJECTS:smscope_record>)
target_link_libraries(smscope_gpu PUBLIC smscope_spool)

set(have_sanitizer 0)
if(SMSCOPE_HAVE_CUDA AND SMSCOPE_SANITIZER_INCLUDE)
  set(have_sanitizer 1)
endif()
target_compile_definitions(smscope_record PRIVATE SMSCOPE_HAVE_SANITIZER=${have_sanitizer})

# For tests: the first prints a trace as JSON on machines with no Qt, and the second stands in for a CUDA program.
add_executable(smscope-summarize EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/gpu/record/device/summarize.cc)
smscope_options(smscope-summarize)
target_link_libraries(smscope-summarize PRIVATE smscope_core)
add_executable(smscope-fake-program EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/gpu/record/fake_program.cc)
smscope_options(smscope-fake-program)
target_link_libraries(smscope-fake-program PRIVATE smscope_spool)

add_subdirectory(../include include)
if(SMSCOPE_HAVE_CUDA)
  add_subdirectory(../cuda/inject inject)
  add_dependencies(smscope_gpu smscope-inject)
endif()
