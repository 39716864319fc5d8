smscope_subfolders(folders)
smscope_test(core_tests ${folders})
target_link_libraries(core_tests PRIVATE smscope_analysis rapidcheck GTest::gtest_main)
