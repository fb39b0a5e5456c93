name: TPU v5e
extends: tpu-v5p  # assumed: its efficiencies
# Peaks, memory size and memory rate: the working figures of "How to Scale Your Model" (jax-ml/scaling-book).
matrix: {bf16: 197 TFLOP/s, fp32: 197 TFLOP/s, int8: 394 TFLOP/s}
vector: {fp32: 6.2 TFLOP/s}  # assumed: a 32nd of the matrix rate
memory: 16 GiB
memory_rate: 820 GB/s
