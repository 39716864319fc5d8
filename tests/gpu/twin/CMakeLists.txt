smscope_test(twin_tests records)
target_link_libraries(twin_tests PRIVATE smscope_twin GTest::gtest_main)
if(NOT SMSCOPE_HAVE_CUDA)
  target_compile_definitions(twin_tests PRIVATE SMSCOPE_TWIN_ARCHITECTURES="" SMSCOPE_TWIN_CUBINS="" SMSCOPE_NVDISASM="")
  smscope_sources(twin_tests rewriter)
  return()
endif()

cmake_path(GET SMSCOPE_NVCC PARENT_PATH tools)
file(GLOB fetched_tools ${PROJECT_SOURCE_DIR}/build/cuda/nvidia/*/bin)
find_program(SMSCOPE_NVDISASM nvdisasm HINTS ${tools} ${fetched_tools})

# An architecture for each way of encoding, as far as this toolkit knows them.
execute_process(COMMAND ${SMSCOPE_NVCC} --list-gpu-code OUTPUT_VARIABLE known)
set(compile ${SMSCOPE_NVCC} -std=c++17 -allow-unsupported-compiler -cubin -lineinfo -I${PROJECT_SOURCE_DIR})
set(kernels ${CMAKE_CURRENT_SOURCE_DIR}/kernels)
file(GLOB kernel_sources CONFIGURE_DEPENDS ${kernels}/*)
set(self_test_kernels ${PROJECT_SOURCE_DIR}/gpu/cuda/self_test/kernels.cu)
set(architectures)
set(cubins)
foreach(sm 75 80 89 90a 100a 120)
  string(REPLACE "a" "" number ${sm})
  if(NOT known MATCHES "sm_${number}\n")
    continue()
  endif()
  list(APPEND architectures ${sm})
  list(APPEND cubins varied.${sm}.cubin linked.${sm}.cubin)
  add_custom_command(
    OUTPUT varied.${sm}.cubin linked.${sm}.cubin
    COMMAND ${compile} -arch=sm_${sm} -o varied.${sm}.cubin ${kernels}/varied.cu
    COMMAND ${compile} -arch=sm_${sm} -dc -o unlinked.${sm}.cubin ${kernels}/linked.cu
    COMMAND ${SMSCOPE_NVCC} -arch=sm_${sm} -dlink -cubin --cudadevrt=none -o linked.${sm}.cubin unlinked.${sm}.cubin
    DEPENDS ${kernel_sources} ${PROJECT_SOURCE_DIR}/gpu/include/smscope/probe.cuh
    VERBATIM)

  # By way of the oldest PTX, as the driver gets them.
  list(APPEND cubins self_test.${sm}.cubin)
  add_custom_command(
    OUTPUT self_test.${sm}.cubin
    COMMAND ${compile} -arch=compute_75 -code=sm_${number} -o self_test.${sm}.cubin ${self_test_kernels}
    DEPENDS ${self_test_kernels}
    VERBATIM)
endforeach()
add_custom_target(twin_test_cubins DEPENDS ${cubins})

list(JOIN architectures " " architectures)
set(places SMSCOPE_TWIN_ARCHITECTURES="${architectures}" SMSCOPE_TWIN_CUBINS="${CMAKE_CURRENT_BINARY_DIR}"
           SMSCOPE_NVDISASM="$<$<BOOL:${SMSCOPE_NVDISASM}>:${SMSCOPE_NVDISASM}>")
smscope_sources(twin_tests rewriter device)

add_executable(twin_cost EXCLUDE_FROM_ALL device/cost.cc device/harness.cpp)
smscope_options(twin_cost)
foreach(program twin_tests twin_cost)
  target_compile_definitions(${program} PRIVATE ${places})
  target_include_directories(${program} SYSTEM PRIVATE ${SMSCOPE_CUDA_INCLUDE})
  target_link_libraries(${program} PRIVATE smscope_twin ${CMAKE_DL_LIBS})
  add_dependencies(${program} twin_test_cubins)
endforeach()
