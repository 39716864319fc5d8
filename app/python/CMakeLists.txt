# The Python package. Its one extension uses Python's stable ABI, so it serves 3.10 and every later version.
find_package(Python3 3.10 COMPONENTS Interpreter Development.Module)
if(NOT Python3_FOUND)
  message(STATUS "The Python package is left out: it needs Python 3.10 or later, with its headers.")
  return()
endif()

add_library(smscope_bridge STATIC EXCLUDE_FROM_ALL)
smscope_sources(smscope_bridge bridge)
target_link_libraries(smscope_bridge PUBLIC smscope_analysis)

if(SKBUILD)
  set(cython ${Python3_EXECUTABLE} -m cython)
else()
  set(cython ${PROJECT_SOURCE_DIR}/build/venv/bin/cython)
endif()
add_custom_command(
  OUTPUT _core.cpp
  COMMAND ${cython} --cplus --module-name smscope._core -o _core.cpp ${CMAKE_CURRENT_SOURCE_DIR}/smscope/_core.pyx
  DEPENDS smscope/_core.pyx
  VERBATIM)

set(package ${PROJECT_BINARY_DIR}/python/smscope)
Python3_add_library(smscope_python MODULE ${CMAKE_CURRENT_BINARY_DIR}/_core.cpp)
set_target_properties(smscope_python PROPERTIES
  EXCLUDE_FROM_ALL ON OUTPUT_NAME _core SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(smscope_python PRIVATE Py_LIMITED_API=0x030A0000)
target_include_directories(smscope_python PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(smscope_python PRIVATE smscope_bridge)
if(LINUX)
  # Other extensions in the process have their own fmt and JSON, of other versions.
  target_link_options(smscope_python PRIVATE LINKER:--exclude-libs,ALL,--as-needed)
endif()

# With these links, the build folder's python/ can go on PYTHONPATH.
file(GLOB modules CONFIGURE_DEPENDS smscope/*.py smscope/*.pyi smscope/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file IN LISTS modules ITEMS ${PROJECT_BINARY_DIR}/bin)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

# In a wheel, the package's folder is also the prefix of everything else.
install(TARGETS smscope_python DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${modules} DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
