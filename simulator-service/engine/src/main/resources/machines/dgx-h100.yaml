name: dgx-h100
description: 8 H100 80 GB on NVSwitch, each with 400 Gb/s InfiniBand
device: {chip: h100}
devices_per_node: 8
network:
  scale_up:
    topology: switch
    rate: 450 GB/s  # 18 NVLink 4 links of 25 GB/s
    latency: 0.2 us  # assumed: two links must fit inside the 0.6 us that NCCL counts for its quickest step
    reduces: true  # NVLink SHARP, from Hopper on
  scale_out:
    topology: rail-optimised
    rate: 400 Gb/s  # one InfiniBand NDR port for each GPU
    latency: 0.3 us  # two links and a switch make InfiniBand HDR's published 0.6 us; later ones publish none
collectives:
  algorithm: nccl  # its constants, where not given here, are those fitted for H100s: see docs/hardware/collectives.md
