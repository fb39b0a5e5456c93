name: aws-p5
description: 8 H100 80 GB on NVSwitch, with 32 EFA ports of 100 Gb/s (p5.48xlarge)
extends: dgx-h100  # the same board, so the same kernels and collectives inside a node
unchecked: over EFA, only all-reduce on two nodes was compared with measurements, and no training run
network:
  scale_out:
    topology: fat-tree  # assumed: full bandwidth, as in one placement group
    ports: 32  # the instance type's 3,200 Gb/s
    rate: 100 Gb/s
collectives:
  transport: efa
