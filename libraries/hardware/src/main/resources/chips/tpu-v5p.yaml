name: TPU v5p
timed_on: none
# Peaks, memory size and memory rate: the working figures of "How to Scale Your Model" (jax-ml/scaling-book).
# At its default precision, XLA multiplies f32 matrices in bf16.
matrix: {bf16: 459 TFLOP/s, fp32: 459 TFLOP/s, int8: 918 TFLOP/s}
vector: {fp32: 14.3 TFLOP/s}  # assumed: a 32nd of the matrix rate
memory: 95 GiB
memory_rate: 2760 GB/s
matrix_efficiency: 75.6%  # fitted to the TPU runs of docs/accuracy.md
attention_efficiency: 60%  # assumed, like the next
memory_efficiency: 70%
launch: 0.5 us  # assumed: a TPU runs one compiled program, with no launches from the host
overlap_passes: 3  # assumed: as on a GPU
runtime: {context: 0.25 GiB, communicator: 0, reserve: 0}  # assumed: XLA lays out all buffers as it compiles
host: {link_rate: 16 GB/s}  # PCIe 4, in "How to Scale Your Model"
training_software: maxtext
