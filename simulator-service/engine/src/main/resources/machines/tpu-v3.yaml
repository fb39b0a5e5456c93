name: tpu-v3
description: TPU v3 chips on a two-dimensional torus
unchecked: no run or collective on it was measured, so its efficiencies are those of other chips
device: {chip: tpu-v3}
devices_per_node: 4  # chips on a host
network:
  ici:
    topology: torus
    dimension_count: 2  # the slice is as near a square as its size allows; set dimensions to choose another
    wraps_at: 32  # only a whole 32 x 32 pod has its wrap-around links
    rate: 100 GB/s  # one link in one direction, from the same book
    latency: 1 us  # the book's figure for a hop
collectives:
  algorithm: torus  # as XLA does it; no measurements were at hand, so it has no overheads
