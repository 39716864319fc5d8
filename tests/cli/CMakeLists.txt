# These drive the built programs from outside, so they need no compiling.
find_package(Python3 3.9 COMPONENTS Interpreter)
if(Python3_FOUND AND SMSCOPE_AGENT)
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
  foreach(module IN LISTS modules)
    add_test(NAME cli/${module} COMMAND Python3::Interpreter -B -m unittest --verbose ${module}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(cli/${module} PROPERTIES TIMEOUT 600 ENVIRONMENT SMSCOPE_BUILD=${PROJECT_BINARY_DIR})
  endforeach()
endif()
