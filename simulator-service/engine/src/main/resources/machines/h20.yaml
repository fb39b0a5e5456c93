name: h20
description: 8 H20 96 GB on NVSwitch, each with 400 Gb/s InfiniBand
extends: dgx-h100  # third-party tables agree on the H100's 450 GB/s of NVLink; the ports are assumed to be a DGX's
unchecked: no H20 kernel, collective or training run was compared with measurements, so those constants are the H100's
device: {chip: h20}
