smscope_subfolders(folders)
smscope_test(core_tests ${folders})
target_link_libraries(core_tests PRIVATE smscope_analysis rapidcheck GTest::gtest_main)

# The oracle for occupancy: a header that runs without a GPU.
if(SMSCOPE_CUDA_INCLUDE)
  target_include_directories(core_tests SYSTEM PRIVATE ${SMSCOPE_CUDA_INCLUDE})
endif()
find_package(SQLite3 REQUIRED)
target_link_libraries(core_tests PRIVATE SQLite::SQLite3)
