name: dgx-h100
description: 8 H100 80 GB on NVSwitch, each with 400 Gb/s InfiniBand
device:
  name: H100 SXM5
  # Dense peaks, memory size and memory rate: the maker's figures, from the ml-engineering tables (stas00).
  matrix: {fp64: 67 TFLOP/s, tf32: 494.5 TFLOP/s, fp16: 989 TFLOP/s, bf16: 989 TFLOP/s, fp8: 1979 TFLOP/s, int8: 1979 TFLOP/s}
  vector: {fp64: 34 TFLOP/s, fp32: 67 TFLOP/s}
  memory: 80 GiB
  memory_rate: 3350 GB/s
  kernels: {like: h100}  # whose GEMM times the GEMM model was fitted to
  # The next four are fitted to the training runs of docs/training.md. One product alone reaches 80%.
  matrix_efficiency: 60.5%
  attention_efficiency: 60%
  portable_attention_efficiency: 18%
  memory_efficiency: 70%
  launch: 2 us  # assumed: the gap between kernels that are queued ahead
devices_per_node: 8
network:
  scale_up:
    topology: switch
    rate: 450 GB/s  # 18 NVLink 4 links of 25 GB/s
    latency: 0.2 us  # assumed: two links must fit inside the 0.6 us that NCCL counts for its quickest step
    reduces: true  # NVLink SHARP, from Hopper on
  scale_out:
    topology: rail-optimised
    rate: 400 Gb/s  # one InfiniBand NDR port for each GPU
    latency: 0.3 us  # two links and a switch make InfiniBand HDR's published 0.6 us; later ones publish none
collectives:
  algorithm: nccl  # its constants, where not given here, are those fitted for H100s: see docs/collectives.md
