name: dgx-v100
description: 8 V100 32 GB on NVLink, with four 100 Gb/s InfiniBand ports (DGX-1)
extends: dgx-a100  # no V100 collectives were at hand, so the library's constants are the A100's
unchecked: no V100 collective or training run was measured, so those constants are the A100's
device: {chip: v100}
network:
  scale_up:
    # The real links form a cube mesh. A switch of the same rate is right for rings of all 8, and too fast for fewer.
    rate: 150 GB/s  # 6 NVLink 2 links of 25 GB/s
  scale_out:
    ports: 4  # two GPUs share each port
    rate: 100 Gb/s  # InfiniBand EDR
    latency: 0.25 us  # two links and a switch make EDR's published 0.5 us
