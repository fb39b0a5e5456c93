name: dgx-v100
description: 8 V100 32 GB on NVLink, with four 100 Gb/s InfiniBand ports (DGX-1)
extends: dgx-a100  # no V100 collectives were at hand, so the library's constants are the A100's
unchecked: no V100 collective or training run was measured, so those constants are the A100's
device:
  name: V100 SXM2
  # Dense peaks, memory size and memory rate: the maker's figures, from public specification pages.
  matrix: {fp16: 125 TFLOP/s, fp64: null, tf32: null, bf16: null, int8: null}
  vector: {fp64: 7.8 TFLOP/s, fp32: 15.7 TFLOP/s}
  memory: 32 GiB
  memory_rate: 900 GB/s
  kernels: {like: v100}
network:
  scale_up:
    # The real links form a cube mesh. A switch of the same rate is right for rings of all 8, and too fast for fewer.
    rate: 150 GB/s  # 6 NVLink 2 links of 25 GB/s
  scale_out:
    ports: 4  # two GPUs share each port
    rate: 100 Gb/s  # InfiniBand EDR
    latency: 0.25 us  # two links and a switch make EDR's published 0.5 us
