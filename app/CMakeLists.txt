find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Charts Svg)
find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cgif REQUIRED IMPORTED_TARGET GLOBAL cgif)
set(SMSCOPE_QT_PLUGINS ${QT6_INSTALL_PREFIX}/${QT6_INSTALL_PLUGINS} CACHE INTERNAL "For scripts/package.py")

# Text, background work and settings.
add_library(smscope_support STATIC)
smscope_sources(smscope_support support)
set_target_properties(smscope_support PROPERTIES AUTOMOC ON)
target_compile_definitions(smscope_support PUBLIC QT_NO_KEYWORDS)
target_link_libraries(smscope_support PUBLIC smscope_core Qt6::Core)

set(resources ${PROJECT_SOURCE_DIR}/resources)
smscope_subfolders(folders)
list(FILTER folders EXCLUDE REGEX "^python/")

# Pictures, for the window and for files. It needs no widgets.
set(paint_folders ${folders})
list(FILTER paint_folders INCLUDE REGEX "^(paint/|support/theme$)")
add_library(smscope_paint STATIC)
smscope_sources(smscope_paint ${paint_folders})
target_link_libraries(smscope_paint PUBLIC smscope_analysis smscope_support Qt6::Gui PRIVATE Qt6::Svg PkgConfig::cgif)
file(GLOB fonts CONFIGURE_DEPENDS ${resources}/fonts/*)
qt_add_resources(smscope_paint fonts PREFIX / BASE ${resources} FILES ${fonts})

# The window's state and what can be done to it. It needs QtCore only.
add_library(smscope_model STATIC)
smscope_sources(smscope_model model)
set_target_properties(smscope_model PROPERTIES AUTOMOC ON)
target_link_libraries(smscope_model PUBLIC smscope_analysis smscope_support)
file(GLOB examples CONFIGURE_DEPENDS ${resources}/examples/* ${resources}/recordings/*)
qt_add_resources(smscope_model examples PREFIX / BASE ${resources} FILES ${examples} ${resources}/suggestions.json)
set(kernels ${PROJECT_SOURCE_DIR}/gpu/cuda/workloads/kernels)
file(GLOB kernel_sources CONFIGURE_DEPENDS ${kernels}/*.cuh ${kernels}/*.cu)
qt_add_resources(smscope_model kernels PREFIX /kernels BASE ${kernels} FILES ${kernel_sources})

add_library(smscope_app STATIC)
list(REMOVE_ITEM folders model support ${paint_folders})
smscope_sources(smscope_app ${folders})
set_target_properties(smscope_app PROPERTIES AUTOMOC ON)
target_link_libraries(smscope_app
  PUBLIC smscope_model smscope_paint Qt6::Widgets Qt6::Charts
  PRIVATE CLI11::CLI11 Qt6::Svg)

file(GLOB icons CONFIGURE_DEPENDS ${resources}/icons/*)
qt_add_resources(smscope_app icons PREFIX / BASE ${resources} FILES ${icons})
file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
qt_add_resources(smscope_app manual PREFIX /manual BASE ${PROJECT_SOURCE_DIR} FILES ${PROJECT_SOURCE_DIR}/README.md ${pages})

add_executable(smscope main.cpp)
smscope_options(smscope)
target_link_libraries(smscope PRIVATE smscope_app)
install(TARGETS smscope)

add_subdirectory(python)
