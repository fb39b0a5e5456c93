name: V100 SXM2
profiler_name: V100
timed_on: V100 SXM2
# Dense peaks, memory size and memory rate: the maker's figures, from public specification pages.
matrix: {fp16: 125 TFLOP/s}
vector: {fp64: 7.8 TFLOP/s, fp32: 15.7 TFLOP/s}
memory: 32 GiB
power: 300 W
memory_rate: 900 GB/s

# Fitted by `benchmarks/refit`. First, to GEMMs timed alone: DeepBench's.
matrix_efficiency: 91.8%
kernels:
  sms: 80
  l2: 6 MB
  fit:
    small_tile_cost: 0.203
    small_tile_power: 1.12
    last_wave_loss: 0.4
    ramp: 397 B
    memory_efficiency: 100%
    reread_cost: 0
    fill: 1.8 us
    split: 4.91 us
    choosiness: 58.7
    misalignment: unknown

attention_efficiency: 60%  # assumed: near the A100's, like the next two
portable_attention_efficiency: 33%
memory_efficiency: 80%
launch: 2 us  # assumed: the gap between kernels that are queued ahead
overlap_passes: 3  # a collective writes each byte to a staging buffer, reads it back, and reads or writes its own
