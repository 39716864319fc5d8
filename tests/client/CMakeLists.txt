# These link no Qt, and talk to the real agent, which offers them a simulated GPU.
smscope_test(client_tests .)
target_link_libraries(client_tests PRIVATE smscope_analysis GTest::gtest_main)
add_dependencies(client_tests smscope-agent smscope-fake-program)
