name: MI300X
profiler_name: MI300X
timed_on: none
# Dense peaks, memory size and memory rate: the maker's figures, from the ml-engineering tables (stas00).
matrix: {fp64: 163.4 TFLOP/s, fp32: 163.4 TFLOP/s, tf32: 653.7 TFLOP/s, fp16: 1307 TFLOP/s, bf16: 1307 TFLOP/s, fp8: 2610 TFLOP/s, int8: 2600 TFLOP/s}
vector: {fp64: 81.7 TFLOP/s, fp32: 163.4 TFLOP/s}
memory: 192 GiB
power: 750 W
memory_rate: 5300 GB/s
matrix_efficiency: 51.1%  # the best bf16 GEMM measured in those tables: 668.4 TFLOP/s
attention_efficiency: 35%  # assumed
portable_attention_efficiency: 18%  # assumed
memory_efficiency: 70%  # assumed
launch: 2 us  # assumed: the gap between kernels that are queued ahead
# Fitted to the training runs of docs/accuracy.md, the last two across all GPUs.
sustained_clock: 88%
clock_spread: 1.03%
overlap_passes: 3.06
