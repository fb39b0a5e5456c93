name: H200 SXM
extends: h100  # the same chip, with more and faster memory
profiler_name: H200(?! NVL)|GH200 144G
# Dense peaks, memory size and memory rate: the maker's figures, from the ml-engineering tables (stas00).
memory: 141 GiB
memory_rate: 4800 GB/s
