name: tpu-v5p
description: TPU v5p chips on a three-dimensional torus
unchecked: no kernel or collective on it was measured, and only its matrix efficiency is fitted, to MaxText runs
device:
  name: TPU v5p
  # Peaks, memory size and memory rate: the working figures of "How to Scale Your Model" (jax-ml/scaling-book).
  # At its default precision, XLA multiplies f32 matrices in bf16.
  matrix: {bf16: 459 TFLOP/s, fp32: 459 TFLOP/s, int8: 918 TFLOP/s}
  vector: {fp32: 14.3 TFLOP/s}  # assumed: a 32nd of the matrix rate
  memory: 95 GiB
  memory_rate: 2760 GB/s
  matrix_efficiency: 80%  # fitted to the median of the eight one-slice runs in MaxText's v5p README
  attention_efficiency: 60%  # assumed: as fitted for the H100, like the next
  memory_efficiency: 70%
  launch: 0.5 us  # assumed: a TPU runs one compiled program, with no launches from the host
devices_per_node: 4  # chips on a host
network:
  ici:
    topology: torus
    dimension_count: 3  # the slice is as near a cube as its size allows; set dimensions to choose another
    wraps_at: 4  # only slices made of whole 4 x 4 x 4 cubes have wrap-around links
    rate: 90 GB/s  # one link in one direction, from the same book
    latency: 1 us  # the book's figure for a hop
collectives:
  algorithm: torus  # as XLA does it; no measurements were at hand, so it has no overheads
