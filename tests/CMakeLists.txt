include(GoogleTest)

add_library(smscope_test_support INTERFACE)
target_link_libraries(smscope_test_support INTERFACE GTest::gmock)
if(NOT MSVC)
  target_compile_options(smscope_test_support INTERFACE -O0)
endif()

# smscope_test(<target> <folder>...) builds the folders' tests into one program. Tests run in the
# source root, so that they can name files as tests/data/....
function(smscope_test target)
  add_executable(${target} EXCLUDE_FROM_ALL)
  smscope_sources(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE smscope_test_support)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES TIMEOUT 300)
  add_dependencies(test_programs ${target})
endfunction()
add_custom_target(test_programs)

add_subdirectory(core)
if(SMSCOPE_AGENT)
  add_subdirectory(client)
  add_subdirectory(gpu)
endif()
if(SMSCOPE_APP)
  add_subdirectory(app)
  add_subdirectory(cli)
  add_subdirectory(bench)
endif()
if(SMSCOPE_FUZZ)
  add_subdirectory(fuzz)
endif()
