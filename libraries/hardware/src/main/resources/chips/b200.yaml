name: B200 SXM
extends: h100
profiler_name: B200
# Dense peaks, memory size and memory rate: the maker's figures, from the ml-engineering tables (stas00).
matrix: {fp64: null, tf32: 1125 TFLOP/s, fp16: 2250 TFLOP/s, bf16: 2250 TFLOP/s, fp8: 4500 TFLOP/s, int8: 4500 TFLOP/s, fp4: 9000 TFLOP/s}
vector: {fp64: 37 TFLOP/s, fp32: 75 TFLOP/s}
memory: 180 GiB
memory_rate: 7700 GB/s
kernels: {like: h100, sms: 148, l2: 126 MB}  # the cache is the GB200's
matrix_efficiency: 77.6%  # the best bf16 GEMM measured in those tables: 1,745 TFLOP/s
sustained_clock: 72%  # fitted to the three B200 runs of docs/training.md, like the next
memory_efficiency: 55%
portable_attention_efficiency: 17%  # assumed: between an H100's rate and its share
