name: A100 SXM4 40 GB
extends: a100
profiler_name: A100(?!.*80GB|-PG509-210)
# Dense peaks, memory size and memory rate: the maker's figures, from the ml-engineering tables (stas00).
memory: 40 GiB
memory_rate: 1555 GB/s
