name: H100 SXM5
profiler_name: H100(?! PCIe| NVL)
timed_on: H100 SXM5
# Dense peaks, memory size and memory rate: the maker's figures, from the ml-engineering tables (stas00).
matrix: {fp64: 67 TFLOP/s, tf32: 494.5 TFLOP/s, fp16: 989 TFLOP/s, bf16: 989 TFLOP/s, fp8: 1979 TFLOP/s, int8: 1979 TFLOP/s}
vector: {fp64: 34 TFLOP/s, fp32: 67 TFLOP/s}
memory: 80 GiB
power: 700 W
memory_rate: 3350 GB/s

# Fitted by `benchmarks/refit`. First, to GEMMs timed alone: Vidur's and aiconfigurator's.
matrix_efficiency: 86.4%
kernels:
  sms: 132
  l2: 50 MB
  fit:
    small_tile_cost: 0.268
    small_tile_power: 0.238
    last_wave_loss: 0.566
    ramp: 189 B
    memory_efficiency: 90.7%
    reread_cost: 1.99
    fill: 1.02 us
    split: 23.4 us
    choosiness: 36.7
    paired_ctas: true
    types:
      fp8: {efficiency: 100%, fill: 1.89 us}
      fp8_row: {efficiency: 96.9%, fill: 1.87 us}
      fp8_block: {efficiency: 81%, fill: 1.15 us}
      int4: {efficiency: 69.8%, fill: 0 us}  # to the faster engine's experts, as no dense GEMM was timed
    grouped: {efficiency: 100%, fill: 0 us}  # to DeepGEMM's on an H800
    indexed: {efficiency: 66.3%, fill: 7.51 us}  # to aiconfigurator's expert layers
# To aiconfigurator's prefill and decode attention.
paged_attention: {efficiency: 64.4%, softmax_share: 59.7%, ramp_keys: 390, least_rows: 62.5,
                  memory_efficiency: 91%, fill: 5.27 us, split: 2.11 us}
# To cuDNN's attention and norms on an H200.
attention_efficiency: 72.9%
attention: {softmax_share: 32.1%, ramp_keys: 343, backward_efficiency: 83.7%}
memory_efficiency: 80.6%
# To flash-linear-attention's Gated DeltaNet on an H200.
scan: {memory_efficiency: 36.1%, token: 26.3 ns}

# Fitted to the training runs of docs/accuracy.md.
sustained_clock: 81.8%
narrow_clock: 90.6%
clock_spread: 1.03%
portable_memory_share: 76%
portable_attention_efficiency: 19.1%

launch: 2 us  # assumed: the gap between kernels that are queued ahead
overlap_passes: 3.06  # fitted to the training runs; a collective stages each byte, reads it back, and reads or writes its own
