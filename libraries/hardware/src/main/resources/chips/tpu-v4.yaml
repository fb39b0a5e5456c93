name: TPU v4
timed_on: none
# Peaks, memory size and memory rate: the working figures of "How to Scale Your Model" (jax-ml/scaling-book).
# At its default precision, XLA multiplies f32 matrices in bf16.
matrix: {bf16: 275 TFLOP/s, fp32: 275 TFLOP/s, int8: 275 TFLOP/s}
vector: {fp32: 8.6 TFLOP/s}  # assumed: a 32nd of the matrix rate
memory: 32 GiB
memory_rate: 1200 GB/s
matrix_efficiency: 80%  # assumed: the v5p's
attention_efficiency: 60%  # assumed, like the next
memory_efficiency: 70%
launch: 0.5 us  # assumed: a TPU runs one compiled program, with no launches from the host
overlap_passes: 3  # assumed: as on a GPU
training_software: maxtext
