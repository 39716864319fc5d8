cmake_minimum_required(VERSION 3.24)
set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "The GPUs to build for")
project(saxpy LANGUAGES CUDA)

find_package(smscope REQUIRED)
add_executable(saxpy saxpy.cu)
target_link_libraries(saxpy PRIVATE smscope::probe)
