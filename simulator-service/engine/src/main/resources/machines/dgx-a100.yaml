name: dgx-a100
description: 8 A100 80 GB on NVSwitch, each with 200 Gb/s InfiniBand
device:
  name: A100 SXM4 80 GB
  # Dense peaks, memory size and memory rate: the maker's figures, from the ml-engineering tables (stas00).
  matrix: {fp64: 19.5 TFLOP/s, tf32: 156 TFLOP/s, fp16: 312 TFLOP/s, bf16: 312 TFLOP/s, int8: 624 TFLOP/s}
  vector: {fp64: 9.7 TFLOP/s, fp32: 19.5 TFLOP/s}
  memory: 80 GiB
  memory_rate: 2039 GB/s
  kernels: {like: a100}  # whose GEMM times the GEMM model was fitted to
  matrix_efficiency: 86.9%  # the best bf16 product measured in those tables: 271.2 TFLOP/s
  attention_efficiency: 60%  # assumed
  portable_attention_efficiency: 34%  # fitted to the training runs of docs/training.md
  memory_efficiency: 72%  # likewise; the mean of a step's pointwise kernels, of which a plain copy is the fastest
  launch: 2 us  # assumed: the gap between kernels that are queued ahead
devices_per_node: 8
network:
  scale_up:
    topology: switch
    rate: 300 GB/s  # 12 NVLink 3 links of 25 GB/s
    latency: 0.2 us  # assumed: two links must fit inside the 0.6 us that NCCL counts for its quickest step
  scale_out:
    topology: rail-optimised
    rate: 200 Gb/s  # one InfiniBand HDR port for each GPU
    latency: 0.3 us  # two links and a switch make InfiniBand HDR's published 0.6 us; later ones publish none
collectives:
  algorithm: nccl
  # Fitted to NVIDIA's measurements on 2 and 8 A100s (ai-dynamo/aiconfigurator).
  launch: 9.85 us
  step: 796 ns
  efficiency: 0.7473
  copy_rate: 787.9 GB/s
  ll_efficiency: 0.241
  ll128_setup: 14.2 us
  ll128_efficiency: 0.61
  simple_setup: 61.4 us
  p2p_setup: 27.5 us
  p2p_efficiency: 0.7005
