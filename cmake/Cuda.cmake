# Finds the parts of the CUDA Toolkit that the build needs: nvcc and headers. NVIDIA's libraries are
# loaded at run time, never linked. Parts that ./run fetched lie in build/cuda.

set(SMSCOPE_HAVE_CUDA OFF)
set(fetched ${PROJECT_SOURCE_DIR}/build/cuda/nvidia/cu13)

if(SKBUILD AND SMSCOPE_CUDA AND LINUX)
  # pip builds in a copy of its own, where ./run has fetched nothing.
  execute_process(COMMAND bash -c "source scripts/setup.sh && fetch_cuda" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()

# An upgrade or a new fetch may have taken away what an earlier run found.
foreach(part NVCC CUDA_INCLUDE CUPTI_INCLUDE NVRTC_INCLUDE SANITIZER_INCLUDE NVTX_INCLUDE)
  if(NOT EXISTS "${SMSCOPE_${part}}")
    unset(SMSCOPE_${part} CACHE)
  endif()
endforeach()

if(SMSCOPE_CUDA)
  find_program(SMSCOPE_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH
               PATHS /usr/local/cuda ${fetched} PATH_SUFFIXES bin)
endif()
if(SMSCOPE_CUDA AND SMSCOPE_NVCC)
  execute_process(COMMAND ${SMSCOPE_NVCC} --version OUTPUT_VARIABLE banner)
  string(REGEX MATCH "release ([0-9]+\\.[0-9]+)" banner "${banner}")
  set(SMSCOPE_CUDA_VERSION ${CMAKE_MATCH_1})
  if(SMSCOPE_CUDA_VERSION VERSION_LESS 12.4 AND EXISTS ${fetched}/bin/nvcc)
    set(SMSCOPE_NVCC ${fetched}/bin/nvcc)
    set(SMSCOPE_CUDA_VERSION 13.0)
  endif()
  file(REAL_PATH ${SMSCOPE_NVCC} toolkit)
  cmake_path(GET toolkit PARENT_PATH toolkit)
  cmake_path(GET toolkit PARENT_PATH toolkit)
  file(GLOB fetched_parts ${PROJECT_SOURCE_DIR}/build/cuda/nvidia/*)
  set(places HINTS ${toolkit} ${fetched_parts} NO_DEFAULT_PATH
      PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include extras/CUPTI/include compute-sanitizer/include)
  find_path(SMSCOPE_CUDA_INCLUDE cuda.h ${places})
  find_path(SMSCOPE_CUPTI_INCLUDE cupti.h ${places})
  find_path(SMSCOPE_NVRTC_INCLUDE nvrtc.h ${places})
  find_path(SMSCOPE_SANITIZER_INCLUDE sanitizer.h ${places})
  find_path(SMSCOPE_NVTX_INCLUDE nvtx3/nvToolsExt.h ${places})
  if(SMSCOPE_CUDA_VERSION VERSION_GREATER_EQUAL 12.4 AND SMSCOPE_CUDA_INCLUDE AND SMSCOPE_CUPTI_INCLUDE
     AND SMSCOPE_NVRTC_INCLUDE)
    set(SMSCOPE_HAVE_CUDA ON)
  endif()
endif()

if(SMSCOPE_HAVE_CUDA)
  message(STATUS "CUDA ${SMSCOPE_CUDA_VERSION}: ${SMSCOPE_NVCC}")
else()
  message(NOTICE "No CUDA Toolkit (12.4 or later, with CUPTI and NVRTC) is in use, so the CUDA code is left "
                 "out. Simulating, opening files and remote GPUs still work.")
endif()
