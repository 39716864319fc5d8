# The one-header probe, as smscope::probe from find_package(smscope).
add_library(smscope_probe INTERFACE)
add_library(smscope::probe ALIAS smscope_probe)
set_target_properties(smscope_probe PROPERTIES EXPORT_NAME probe)
target_include_directories(smscope_probe INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(smscope_probe INTERFACE cuda_std_17)

install(TARGETS smscope_probe EXPORT smscope)
install(EXPORT smscope NAMESPACE smscope:: FILE smscope-config.cmake DESTINATION ${CMAKE_INSTALL_DATADIR}/cmake/smscope)
install(DIRECTORY smscope TYPE INCLUDE)
install(DIRECTORY example/ DESTINATION ${CMAKE_INSTALL_DATADIR}/smscope/probe-example)
