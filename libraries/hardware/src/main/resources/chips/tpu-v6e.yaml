name: TPU v6e
extends: tpu-v5p  # assumed: its efficiencies
# Peaks, memory size and memory rate: the maker's (docs.cloud.google.com/tpu/docs/tpu7x).
matrix: {bf16: 918 TFLOP/s, fp32: 918 TFLOP/s, fp8: 918 TFLOP/s, int8: 1836 TFLOP/s}
vector: {fp32: 28.7 TFLOP/s}  # assumed: a 32nd of the matrix rate
memory: 32 GiB
memory_rate: 1638 GB/s
