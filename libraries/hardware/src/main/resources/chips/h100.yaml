name: H100 SXM5
profiler_name: H100(?! PCIe| NVL)
# Dense peaks, memory size and memory rate: the maker's figures, from the ml-engineering tables (stas00).
matrix: {fp64: 67 TFLOP/s, tf32: 494.5 TFLOP/s, fp16: 989 TFLOP/s, bf16: 989 TFLOP/s, fp8: 1979 TFLOP/s, int8: 1979 TFLOP/s}
vector: {fp64: 34 TFLOP/s, fp32: 67 TFLOP/s}
memory: 80 GiB
memory_rate: 3350 GB/s
# The next two are fitted to GEMMs timed alone.
matrix_efficiency: 83.1%
kernels:
  sms: 132
  l2: 50 MB
  fit: {small_tile_cost: 0.148, small_tile_power: 0.854, last_wave_loss: 0.395, ramp: 57 B, memory_efficiency: 96.8%,
        reread_cost: 1.73, fill: 2.99 us, split: 14 us, choosiness: 49, paired_ctas: true}
attention_efficiency: 71%  # cuDNN alone on an H200, at its best: 702 TFLOP/s
# The next three are fitted to the training runs of docs/training.md.
sustained_clock: 74%
portable_attention_efficiency: 24%
memory_efficiency: 70%
launch: 2 us  # assumed: the gap between kernels that are queued ahead
overlap_passes: 3  # a collective writes each byte to a staging buffer, reads it back, and reads or writes its own
