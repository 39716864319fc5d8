smscope_sources(smscope_gpu .)
