name: dgx-a100
description: 8 A100 80 GB on NVSwitch, each with 200 Gb/s InfiniBand
device: {chip: a100}
devices_per_node: 8
network:
  scale_up:
    topology: switch
    rate: 300 GB/s  # 12 NVLink 3 links of 25 GB/s
    latency: 0.2 us  # assumed: two links must fit inside the 0.6 us that NCCL counts for its quickest step
  scale_out:
    topology: rail-optimised
    rate: 200 Gb/s  # one InfiniBand HDR port for each GPU
    latency: 0.3 us  # two links and a switch make InfiniBand HDR's published 0.6 us; later ones publish none
collectives:
  algorithm: nccl
  # Fitted to NVIDIA's measurements on 2 and 8 A100s (ai-dynamo/aiconfigurator).
  launch: 9.85 us
  step: 796 ns
  efficiency: 0.7473
  copy_rate: 787.9 GB/s
  ll_efficiency: 0.241
  ll128_setup: 14.2 us
  ll128_efficiency: 0.61
  simple_setup: 61.4 us
  p2p_setup: 27.5 us
  p2p_efficiency: 0.7005
