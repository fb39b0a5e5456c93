name: gh200
description: 4 GH200 96 GB on a full NVLink mesh, each with 200 Gb/s Slingshot, as in Alps
unchecked: only all-reduce was compared with measurements, and between nodes it took up to several times as long from 64 KiB to 64 MiB. No GH200 kernel or training run was compared, so those constants are the H100's
device: {chip: gh200}
devices_per_node: 4
network:
  scale_up:
    topology: full-mesh
    rate: 150 GB/s  # 6 of the 18 NVLink 4 links of 25 GB/s to each peer, from the ml-engineering tables (stas00)
    latency: 0.4 us  # assumed: as through an NVSwitch
  scale_out:
    topology: fat-tree  # assumed: Slingshot is a dragonfly whose adaptive routing is taken to give full bandwidth
    rate: 200 Gb/s  # one Slingshot 11 port for each GPU (boeschf/nccl-benchmark-on-alps-2025)
    latency: 0.3 us  # assumed: InfiniBand's; the transport has the rest
collectives:
  algorithm: nccl  # inside a node, with the H100's constants
  transport: slingshot
