name: rtx-pro-6000
description: 8 RTX PRO 6000 96 GB on PCIe 5, each with 400 Gb/s Ethernet
unchecked: collectives on 2 and 8 GPUs are fitted to one server whose PCIe layout is not known. Those between nodes, kernels and training runs were not compared with measurements
device: {chip: rtx-pro-6000}
devices_per_node: 8
network:
  scale_up:
    topology: switch  # the host's PCIe; collectives.host_rate limits what it carries in all
    rate: 64 GB/s  # PCIe 5 x16 in one direction
    latency: 0.2 us  # assumed: NVLink's; the fitted step has the rest
  scale_out:
    topology: rail-optimised
    rate: 400 Gb/s  # assumed: one port for each GPU; servers differ
    latency: 0.3 us  # assumed: InfiniBand's
collectives:
  algorithm: nccl
  ll128: false  # it needs NVLink
  # Fitted to NVIDIA's measurements on 2 and 8 of these GPUs (ai-dynamo/aiconfigurator).
  launch: 3.964 us
  step: 1.46 us
  efficiency: 0.5481
  host_rate: 336 GB/s
  ll_efficiency: 0.2019
  simple_setup: 8.988 us
  p2p_setup: 5.24 us
  p2p_efficiency: 0.4166
