# The rewriter is linked into the library that other people's programs load, so it uses nothing but the
# C++ library: no other part of smscope, and no CUDA.
add_library(smscope_twin STATIC)
smscope_sources(smscope_twin . code cubin rewrite)
set_target_properties(smscope_twin PROPERTIES CXX_VISIBILITY_PRESET hidden)
