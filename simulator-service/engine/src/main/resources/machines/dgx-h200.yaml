name: dgx-h200
description: 8 H200 141 GB on NVSwitch, each with 400 Gb/s InfiniBand
extends: dgx-h100  # the same chip and links, with more and faster memory
device: {chip: h200}
