name: V100 SXM2
profiler_name: V100
# Dense peaks, memory size and memory rate: the maker's figures, from public specification pages.
matrix: {fp16: 125 TFLOP/s}
vector: {fp64: 7.8 TFLOP/s, fp32: 15.7 TFLOP/s}
memory: 32 GiB
memory_rate: 900 GB/s
# The next two are fitted to GEMMs timed alone.
matrix_efficiency: 92.2%
kernels:
  sms: 80
  l2: 6 MB
  fit: {small_tile_cost: 0.287, small_tile_power: 0.871, last_wave_loss: 0.337, ramp: 417 B, memory_efficiency: 93.7%,
        reread_cost: 0, fill: 2.35 us, split: 12.7 us, choosiness: 47.6, misalignment: unknown}
attention_efficiency: 60%  # assumed: the A100's, like the next two
portable_attention_efficiency: 34%
memory_efficiency: 72%
launch: 2 us  # assumed: the gap between kernels that are queued ahead
overlap_passes: 3  # a collective writes each byte to a staging buffer, reads it back, and reads or writes its own
