name: A100 SXM4 80 GB
profiler_name: A[18]00(?! 80GB PCIe).*80GB|A100-PG509-210
# Dense peaks, memory size and memory rate: the maker's figures, from the ml-engineering tables (stas00).
matrix: {fp64: 19.5 TFLOP/s, tf32: 156 TFLOP/s, fp16: 312 TFLOP/s, bf16: 312 TFLOP/s, int8: 624 TFLOP/s}
vector: {fp64: 9.7 TFLOP/s, fp32: 19.5 TFLOP/s}
memory: 80 GiB
memory_rate: 2039 GB/s
matrix_efficiency: 86.9%  # the best bf16 GEMM measured in those tables: 271.2 TFLOP/s
kernels:
  sms: 108
  l2: 40 MB
  # Fitted to GEMMs timed alone.
  fit: {small_tile_cost: 0.0301, small_tile_power: 2, last_wave_loss: 0.466, ramp: 150 B, memory_efficiency: 100%,
        reread_cost: 7.38, fill: 2.56 us, split: 1.41 us, choosiness: 100, misalignment: measured}
attention_efficiency: 60%  # assumed
portable_attention_efficiency: 34%  # fitted to the training runs of docs/training.md
memory_efficiency: 72%  # likewise; the mean of a step's pointwise kernels, of which a plain copy is the fastest
launch: 2 us  # assumed: the gap between kernels that are queued ahead
overlap_passes: 3  # a collective writes each byte to a staging buffer, reads it back, and reads or writes its own
