name: dgx-a100-40gb
description: 8 A100 40 GB on NVSwitch, each with 200 Gb/s InfiniBand
extends: dgx-a100
device: {chip: a100-40gb}
