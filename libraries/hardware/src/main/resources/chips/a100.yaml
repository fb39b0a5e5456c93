name: A100 SXM4 80 GB
profiler_name: A[18]00(?! 80GB PCIe).*80GB|A100-PG509-210
timed_on: A100 SXM4 80 GB
# Dense peaks, memory size and memory rate: the maker's figures, from the ml-engineering tables (stas00).
matrix: {fp64: 19.5 TFLOP/s, tf32: 156 TFLOP/s, fp16: 312 TFLOP/s, bf16: 312 TFLOP/s, int8: 624 TFLOP/s}
vector: {fp64: 9.7 TFLOP/s, fp32: 19.5 TFLOP/s}
memory: 80 GiB
power: 400 W
memory_rate: 2039 GB/s

# Fitted by `benchmarks/refit`. First, to GEMMs timed alone: Vidur's, TransformerSizing's and aiconfigurator's.
matrix_efficiency: 87.7%
kernels:
  sms: 108
  l2: 40 MB
  fit:
    small_tile_cost: 0.028
    small_tile_power: 1.38
    last_wave_loss: 0.514
    ramp: 235 B
    memory_efficiency: 90.6%
    reread_cost: 3.76
    fill: 2.16 us
    split: 1.2 us
    choosiness: 9.59
    misalignment: measured
    types:
      int8: {efficiency: 100%, fill: 3.84 us}
      int4: {efficiency: 100%, fill: 9.88 us}
    grouped: {efficiency: 90.9%, fill: 0 us}  # to SimuMax's on an A100 PCIe
    indexed: {efficiency: 61.7%, fill: 7.31 us}  # to aiconfigurator's expert layers
# To aiconfigurator's prefill and decode attention.
paged_attention: {efficiency: 55.3%, softmax_share: 1%, ramp_keys: 64, least_rows: 121,
                  memory_efficiency: 100%, fill: 4.97 us, split: 6.76 us}
# To SimuMax's attention on an A100 PCIe.
attention_efficiency: 57.6%
attention: {softmax_share: 1%, ramp_keys: 64, backward_efficiency: 95.4%}

portable_attention_efficiency: 33.9%  # fitted to the training runs of docs/accuracy.md
memory_efficiency: 80%  # assumed: what norms reach on an H200 and a GB200

launch: 2 us  # assumed: the gap between kernels that are queued ahead
# Fitted to the training runs of docs/accuracy.md, the last two across all GPUs.
sustained_clock: 99.8%
clock_spread: 1.03%
overlap_passes: 3.06
