name: gb200-nvl72
description: 4 GB200 GPUs a node and 72 in an NVLink rack, each with 400 Gb/s InfiniBand
extends: dgx-b200  # the same NVLink and library constants
device:
  name: GB200
  # Dense peaks, memory size and memory rate: the maker's figures, from the ml-engineering tables (stas00).
  matrix: {tf32: 1250 TFLOP/s, fp16: 2500 TFLOP/s, bf16: 2500 TFLOP/s, fp8: 5000 TFLOP/s, int8: 5000 TFLOP/s, fp4: 10000 TFLOP/s}
  vector: {fp64: 40 TFLOP/s, fp32: 80 TFLOP/s}
  memory: 186 GiB
  memory_rate: 8000 GB/s
  matrix_efficiency: 47%  # the B200's, scaled by the best bf16 products in those tables: 72.9% against 77.6%
devices_per_node: 4
network:
  scale_up:
    size: 72  # 18 nodes share one NVLink domain
