name: TPU v3
timed_on: none
# The peak is the maker's (cloud.google.com/tpu/docs/v3).
# Memory size and memory rate: the working figures of "How to Scale Your Model" (jax-ml/scaling-book).
# At its default precision, XLA multiplies f32 matrices in bf16.
matrix: {bf16: 123 TFLOP/s, fp32: 123 TFLOP/s, int8: 123 TFLOP/s}
vector: {fp32: 3.8 TFLOP/s}  # assumed: a 32nd of the matrix rate
memory: 32 GiB
memory_rate: 900 GB/s
matrix_efficiency: 80%  # assumed: the v5p's
attention_efficiency: 60%  # assumed, like the next
memory_efficiency: 70%
launch: 0.5 us  # assumed: a TPU runs one compiled program, with no launches from the host
overlap_passes: 3  # assumed: as on a GPU
training_software: maxtext
