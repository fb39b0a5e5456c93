name: B200 SXM
extends: h100
profiler_name: B200
timed_on: B200 SXM
# Dense peaks, memory size and memory rate: the maker's figures, from the ml-engineering tables (stas00).
matrix: {fp64: null, tf32: 1125 TFLOP/s, fp16: 2250 TFLOP/s, bf16: 2250 TFLOP/s, fp8: 4500 TFLOP/s, int8: 4500 TFLOP/s, fp4: 9000 TFLOP/s}
vector: {fp64: 37 TFLOP/s, fp32: 75 TFLOP/s}
memory: 180 GiB
power: 1000 W
memory_rate: 7700 GB/s

# Fitted by `benchmarks/refit`. First, to GEMMs timed alone: aiconfigurator's.
matrix_efficiency: 78.3%
kernels:
  sms: 148
  l2: 126 MB  # the GB200's
  fit:
    small_tile_cost: 0.048
    small_tile_power: 2
    last_wave_loss: 0.78
    ramp: 11.1 B
    memory_efficiency: 90.8%
    reread_cost: 3.47
    fill: 0 us
    split: 2.73 us
    choosiness: 61.5
    types:
      fp8: {efficiency: 83.6%, fill: 1.82 us}
      fp8_row: {efficiency: 71.8%, fill: 1.44 us}
      fp8_block: {efficiency: 77.4%, fill: 7.88 us}
      nvfp4: {efficiency: 79.5%, fill: 2.16 us}
      int4: {efficiency: 43%, fill: 0 us}  # to the faster engine's experts, as no dense GEMM was timed
    grouped: {efficiency: 88%, fill: 0 us}  # to SimuMax's
    indexed: {efficiency: 43.7%, fill: 4.16 us}  # to aiconfigurator's expert layers
# To aiconfigurator's prefill and decode attention.
paged_attention: {efficiency: 68.3%, softmax_share: 36.3%, ramp_keys: 851, least_rows: 19.7,
                  memory_efficiency: 92%, fill: 6.84 us, split: 3.45 us}
# To cuDNN's attention and norms on a GB200.
attention_efficiency: 72.9%
attention: {softmax_share: 58%, ramp_keys: 562, backward_efficiency: 80.5%}
memory_efficiency: 79.9%
# To flash-linear-attention's Gated DeltaNet on a GB200.
scan: {memory_efficiency: 23.9%, token: 32.7 ns}

sustained_clock: 75.6%  # fitted to the training runs of docs/accuracy.md, like the next
portable_memory_share: 59%
portable_attention_efficiency: 17%  # assumed: between an H100's rate and its share
narrow_clock: 100%  # its best fp8 GEMM is twice as fast as its best bf16 one
