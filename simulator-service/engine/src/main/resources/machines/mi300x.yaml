name: mi300x
description: 8 MI300X 192 GB on a full xGMI mesh, each with 400 Gb/s RoCE
unchecked: only all-reduce on whole nodes was compared with measurements. Other collectives, groups of under 8 GPUs and training runs were not, and kernels are a roofline from the best measured GEMM
device: {chip: mi300x}
devices_per_node: 8
network:
  scale_up:
    topology: full-mesh  # no switch, so a group of n GPUs has n - 1 of each one's 7 links
    rate: 64 GB/s  # one xGMI link in one direction, from the ml-engineering tables (stas00)
    latency: 0.4 us  # assumed: NVLink's, through its switch
  scale_out:
    topology: rail-optimised
    rate: 400 Gb/s  # one RoCE port for each GPU, as in the measured clusters
    latency: 0.3 us  # assumed: InfiniBand's
collectives:
  algorithm: nccl  # RCCL is a port of NCCL, with the same algorithms and protocols
  # Fitted to rccl-tests on one node of MI300X (hisohara/ai-scripts) and one of MI355X (prasad-nair-amd/alibaba).
  # The fit starts from the H100's constants, and kept its times.
  launch: 5.16 us
  step: 769 ns
  efficiency: 0.728
  ll_efficiency: 0.4471
  ll128_setup: 6.6 us
  ll128_efficiency: 0.6378
  simple_setup: 28.05 us
  p2p_setup: 5.24 us
  p2p_efficiency: 0.6489
