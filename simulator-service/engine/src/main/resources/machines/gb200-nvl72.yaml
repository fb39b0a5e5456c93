name: gb200-nvl72
description: 4 GB200 GPUs a node and 72 in an NVLink rack, each with 400 Gb/s InfiniBand
extends: dgx-b200  # the same NVLink and library constants
device: {chip: gb200}
devices_per_node: 4
network:
  scale_up:
    size: 72  # 18 nodes share one NVLink domain
