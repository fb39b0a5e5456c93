name: tpu-v4
description: TPU v4 chips on a three-dimensional torus
unchecked: no run or collective on it was measured, so its efficiencies are those of other chips
device: {chip: tpu-v4}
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
