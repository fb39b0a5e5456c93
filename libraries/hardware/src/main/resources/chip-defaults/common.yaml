# What every chip has, unless its own file says otherwise.
host:
  launch: 66.1 us  # fitted to training runs
  step: 10 ms  # assumed
  link_rate: 50 GB/s  # PCIe 5 x16, less its overheads
  memory_rate: 30 GB/s  # assumed: an eighth of what two sockets sustain
  serving_speed: 100%
runtime:
  context: 1.5 GiB  # assumed: CUDA, cuBLAS and cuDNN
  communicator: 0.5 GiB  # assumed: NCCL with 32 channels
  reserve: 33%  # fitted to training runs
