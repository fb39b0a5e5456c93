name: dgx-h200
description: 8 H200 141 GB on NVSwitch, each with 400 Gb/s InfiniBand
extends: dgx-h100  # the same chip and links, with more and faster memory
device:
  name: H200 SXM
  memory: 141 GiB  # the maker's figure, as is the rate, from the ml-engineering tables (stas00)
  memory_rate: 4800 GB/s
