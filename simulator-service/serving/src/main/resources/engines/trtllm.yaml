# TensorRT-LLM 1.x, with its PyTorch back end and its policy GUARANTEED_NO_EVICT.
scheduler: mixed
chunks: false
reserves: all
fraction_of: free
memory_fraction: 0.9
block: 32
graph_requests: 2048  # as deployments set it; its own default ends at 128
limits:
  - {memory: 0, max_tokens: 8192, max_requests: 2048}
command: trtllm-serve MODEL
flags:
  ranks: --tp_size {ranks}
  pipeline: --pp_size {pipeline}
  expert: --ep_size {expert}
  max_requests: --max_batch_size {max_requests}
  max_tokens: --max_num_tokens {max_tokens}
  memory_fraction: --kv_cache_free_gpu_memory_fraction {memory_fraction}
# What goes in the file of --extra_llm_api_options.
options:
  data: "enable_attention_dp: true"
  fp8_kv: "kv_cache_config.dtype: fp8"
  no_prefix_cache: "kv_cache_config.enable_block_reuse: false"
  chunks: "enable_chunked_prefill: true"
  prefill: "cache_transceiver_config.backend: DEFAULT"
  decode: "cache_transceiver_config.backend: DEFAULT"

# Fitted by `benchmarks/run serving write`, to this engine's published runs.
starts: 27.4%  # of each kernel's start, what fusion and early launch leave
step: 316 us  # between two steps, which nothing hides
front_end: 33.4 ms  # from the client to the scheduler and back
