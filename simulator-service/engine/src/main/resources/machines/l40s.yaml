name: l40s
description: 8 L40S 48 GB on PCIe 4, each with 200 Gb/s Ethernet
extends: rtx-pro-6000  # the library's constants for PCIe
unchecked: collectives on 2 GPUs are fitted to one server. Larger groups, which depend on the PCIe layout, and kernels and training runs were not compared with measurements
device: {chip: l40s}
network:
  scale_up:
    rate: 32 GB/s  # PCIe 4 x16 in one direction (ai-dynamo/aiconfigurator, systems/l40s.yaml)
  scale_out:
    rate: 200 Gb/s  # assumed: one port for each GPU; servers differ
collectives:
  host_rate: 170 GB/s  # assumed: half of a PCIe 5 host's
  # Fitted to NVIDIA's measurements on 2 L40S (ai-dynamo/aiconfigurator): a GPU fills more of a slower link.
  efficiency: 0.6176
  p2p_efficiency: 0.7104
