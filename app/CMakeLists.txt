find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Charts Svg)
find_package(CLI11 REQUIRED)
set(SMSCOPE_QT_PLUGINS ${QT6_INSTALL_PREFIX}/${QT6_INSTALL_PLUGINS} CACHE INTERNAL "For scripts/package.py")

# Text, background work and settings.
add_library(smscope_support STATIC)
smscope_sources(smscope_support support)
set_target_properties(smscope_support PROPERTIES AUTOMOC ON)
target_compile_definitions(smscope_support PUBLIC QT_NO_KEYWORDS)
target_link_libraries(smscope_support PUBLIC smscope_core Qt6::Core)

add_library(smscope_app STATIC)
smscope_subfolders(folders)
list(REMOVE_ITEM folders support)
smscope_sources(smscope_app ${folders})
set_target_properties(smscope_app PROPERTIES AUTOMOC ON)
target_link_libraries(smscope_app
  PUBLIC smscope_analysis smscope_support Qt6::Widgets Qt6::Charts Qt6::Svg
  PRIVATE CLI11::CLI11)

# Everything under these folders is built in, as ":/fonts/...", ":/examples/..." and so on.
set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB_RECURSE built_in CONFIGURE_DEPENDS
     ${resources}/fonts/* ${resources}/icons/* ${resources}/examples/* ${resources}/recordings/*)
qt_add_resources(smscope_app built_in PREFIX / BASE ${resources} FILES ${built_in})

add_executable(smscope main.cpp)
smscope_options(smscope)
target_link_libraries(smscope PRIVATE smscope_app)
install(TARGETS smscope)
