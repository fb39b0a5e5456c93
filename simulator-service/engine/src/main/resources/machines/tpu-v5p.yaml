name: tpu-v5p
description: TPU v5p chips on a three-dimensional torus
unchecked: no kernel or collective on it was measured, and only its matrix efficiency is fitted, to MaxText runs
device: {chip: tpu-v5p}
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
