# run.sh builds these with clang and runs them.
foreach(name imports settings trace_file)
  add_executable(fuzz_${name} ${name}_fuzz.cpp)
  smscope_options(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE smscope_analysis)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
