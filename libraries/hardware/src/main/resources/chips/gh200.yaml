name: GH200 96 GB
extends: h100
profiler_name: GH200(?! 144G)
# Dense peaks, memory size and memory rate: the maker's figures, from the ml-engineering tables (stas00).
memory: 96 GiB
memory_rate: 4000 GB/s
