find_package(Qt6 REQUIRED COMPONENTS Svg Test Widgets)

# The window's models, with no window: this program links QtCore only.
smscope_test(model_tests model)
target_sources(model_tests PRIVATE tsan_clone.cpp)
target_link_libraries(model_tests PRIVATE smscope_model)

smscope_subfolders(folders)
list(REMOVE_ITEM folders model)
smscope_test(app_tests ${folders})
target_sources(app_tests PRIVATE main.cpp tsan_clone.cpp)
target_link_libraries(app_tests PRIVATE smscope_app Qt6::Svg Qt6::Test)
add_dependencies(app_tests smscope)
if(SMSCOPE_AGENT)
  add_dependencies(model_tests smscope-agent)
  add_dependencies(app_tests smscope-agent smscope-fake-program)
endif()
