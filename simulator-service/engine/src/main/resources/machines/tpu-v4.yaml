name: tpu-v4
description: TPU v4 chips on a three-dimensional torus
unchecked: no run or collective on it was measured, so its efficiencies are those of other chips
device:
  name: TPU v4
  # Peaks, memory size and memory rate: the working figures of "How to Scale Your Model" (jax-ml/scaling-book).
  # At its default precision, XLA multiplies f32 matrices in bf16.
  matrix: {bf16: 275 TFLOP/s, fp32: 275 TFLOP/s, int8: 275 TFLOP/s}
  vector: {fp32: 8.6 TFLOP/s}  # assumed: a 32nd of the matrix rate
  memory: 32 GiB
  memory_rate: 1200 GB/s
  matrix_efficiency: 80%  # assumed: the v5p's
  attention_efficiency: 60%  # assumed: as fitted for the H100, like the next
  memory_efficiency: 70%
  launch: 0.5 us  # assumed: a TPU runs one compiled program, with no launches from the host
devices_per_node: 4  # chips on a host
network:
  ici:
    topology: torus
    dimension_count: 3  # the slice is as near a cube as its size allows; set dimensions to choose another
    wraps_at: 4  # only slices made of whole 4 x 4 x 4 cubes have wrap-around links
    rate: 45 GB/s  # one link in one direction, from the same book
    latency: 1 us  # the book's figure for a hop
collectives:
  algorithm: torus  # as XLA does it; no measurements were at hand, so it has no overheads
