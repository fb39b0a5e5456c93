name: aws-p4de
description: 8 A100 80 GB on NVSwitch, with four 100 Gb/s EFA ports (p4de.24xlarge)
extends: dgx-a100  # the same board, so the same kernels and collectives inside a node
unchecked: over EFA, only all-reduce on two nodes was compared with measurements, and no training run
network:
  scale_out:
    topology: fat-tree  # assumed: full bandwidth, as in one placement group
    ports: 4  # the instance type's 400 Gb/s
    rate: 100 Gb/s
collectives:
  transport: efa-p4
