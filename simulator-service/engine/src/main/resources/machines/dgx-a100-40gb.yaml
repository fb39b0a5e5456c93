name: dgx-a100-40gb
description: 8 A100 40 GB on NVSwitch, each with 200 Gb/s InfiniBand
extends: dgx-a100
device:
  name: A100 SXM4 40 GB
  memory: 40 GiB  # the maker's figure, as is the rate
  memory_rate: 1555 GB/s
