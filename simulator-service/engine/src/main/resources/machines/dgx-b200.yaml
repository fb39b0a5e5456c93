name: dgx-b200
description: 8 B200 180 GB on NVSwitch, each with 400 Gb/s InfiniBand
device: {chip: b200}
devices_per_node: 8
network:
  scale_up:
    topology: switch
    rate: 900 GB/s  # 18 NVLink 5 links of 50 GB/s
    latency: 0.2 us  # assumed: two links must fit inside the 0.6 us that NCCL counts for its quickest step
    reduces: true  # NVLink SHARP, from Hopper on
  scale_out:
    topology: rail-optimised
    rate: 400 Gb/s  # one InfiniBand NDR port for each GPU
    latency: 0.3 us  # two links and a switch make InfiniBand HDR's published 0.6 us; later ones publish none
collectives:
  algorithm: nccl
  # Fitted to NVIDIA's measurements on 2 and 8 B200s (ai-dynamo/aiconfigurator).
  launch: 7.97 us
  step: 1.31 us
  efficiency: 0.7315
  copy_rate: 1.043 TB/s
  ll_efficiency: 0.3078
  ll128_setup: 6.58 us
  ll128_efficiency: 0.8053
  simple_setup: 20 us
  nvls_setup: 87.26 us
  nvls_efficiency: 0.548  # not fitted: the H100's, times 0.74 / 0.85 as in NCCL 2.30
  p2p_setup: 7.2 us
  p2p_efficiency: 0.6074
