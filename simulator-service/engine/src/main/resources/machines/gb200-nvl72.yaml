name: gb200-nvl72
description: 4 GB200 GPUs a node and 72 in an NVLink rack, each with 400 Gb/s InfiniBand
extends: dgx-b200  # the same NVLink, and the library constants that are not given here
device: {chip: gb200}
devices_per_node: 4
network:
  scale_up:
    size: 72  # 18 nodes share one NVLink domain
  scale_out:
    rails: 4  # one for each GPU of a node, not of a rack
    leaf_size: 18  # assumed: a rack has a leaf on each rail
    pod_size: 16  # assumed: four whole racks
collectives:
  # Fitted to GB200s in one rack: 8 by Oracle (oracle-quickstart/oci-hpc-oke), and 16 and 72 by XLA's own tables.
  ll128_setup: 1.33 us
  simple_setup: 17.9 us
  efficiency: 0.7772
  nvls_setup: 68.32 us
  nvls_step: 2.555 us
  nvls_efficiency: 0.5873
  p2p_efficiency: 0.6854
  ll128_efficiency: 0.728  # not fitted: Simple's, less the 8 bytes in 128 that are flags
