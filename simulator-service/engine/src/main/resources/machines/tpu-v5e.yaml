name: tpu-v5e
description: TPU v5e chips on a two-dimensional torus
unchecked: no kernel, collective or training run on it was compared with measurements, so its efficiencies are the v5p's. A real torus ends at 256 chips, and the slower network between slices is not modelled
device: {chip: tpu-v5e}
devices_per_node: 8  # chips on a host
network:
  ici:
    topology: torus
    dimension_count: 2  # the slice is as near a square as its size allows; set dimensions to choose another
    wraps_at: 16  # only a whole 16 x 16 pod is taken to have wrap-around links
    rate: 45 GB/s  # one link in one direction, from "How to Scale Your Model" (jax-ml/scaling-book)
    latency: 1 us  # the scaling book's figure for a hop on v5e
collectives:
  algorithm: torus  # as XLA does it; no measurements were at hand, so it has no overheads
