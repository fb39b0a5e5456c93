# SGLang, as of 0.5. Its limits on requests and tokens are for a whole worker, and not for each data-parallel rank.
scheduler: prompts_first
chunks: true
reserves: share
fraction_of: static
memory_fraction: 0.85
block: 1
graph_requests: 512
limits_per_worker: true
# By the device's memory: the first that it has applies.
limits:
  - {memory: 160 GiB, max_tokens: 16384, max_requests: 4096}
  - {memory: 60 GiB, max_tokens: 8192, max_requests: 4096}
  - {memory: 35 GiB, max_tokens: 4096, max_requests: 2048}
  - {memory: 0, max_tokens: 2048, max_requests: 2048}
command: python -m sglang.launch_server --model-path MODEL
flags:
  ranks: --tp-size {ranks}
  pipeline: --pp-size {pipeline}
  data: --enable-dp-attention --dp-size {data}
  expert: --ep-size {expert}
  max_requests: --max-running-requests {max_requests}
  max_tokens: --chunked-prefill-size {max_tokens}
  memory_fraction: --mem-fraction-static {memory_fraction}
  fp8_kv: --kv-cache-dtype fp8_e4m3
  no_prefix_cache: --disable-radix-cache
  prefill: --disaggregation-mode prefill
  decode: --disaggregation-mode decode

# Fitted by `benchmarks/run serving write`, to this engine's published runs.
starts: 100%  # of each kernel's start, what fusion and early launch leave
step: 808 us  # between two steps, which nothing hides
front_end: 48.2 ms  # from the client to the scheduler and back
