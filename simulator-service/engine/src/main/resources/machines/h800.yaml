name: h800
description: 8 H800 80 GB on NVSwitch at 200 GB/s, each with 400 Gb/s InfiniBand
extends: dgx-h100  # an H100 with fewer NVLinks; the ports are assumed to be a DGX's
unchecked: no H800 collective or training run was compared with measurements, so those constants are the H100's
device: {chip: h800}
network:
  scale_up:
    rate: 200 GB/s  # third-party tables that agree; DeepEP's README reaches about 160, which is the H100's share
