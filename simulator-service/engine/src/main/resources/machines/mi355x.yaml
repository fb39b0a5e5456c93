name: mi355x
description: 8 MI355X 288 GB on a full xGMI mesh, each with 400 Gb/s RoCE
extends: mi300x  # the same mesh and library
unchecked: only all-reduce and all-to-all on whole nodes were compared with measurements. Other collectives, groups of under 8 GPUs and training runs were not, and kernels are a roofline from the best measured GEMM
device: {chip: mi355x}
network:
  scale_up:
    rate: 76.5 GB/s  # one xGMI link in one direction, from the ml-engineering tables (stas00)
