# vLLM V1, as of 0.15.
scheduler: mixed
chunks: true
reserves: chunk
fraction_of: total
memory_fraction: 0.9
block: 16
graph_requests: 512
# By the device's memory: the first that it has applies.
limits:
  - {memory: 70 GiB, except: A100, max_tokens: 8192, max_requests: 1024}
  - {memory: 0, max_tokens: 2048, max_requests: 256}
command: vllm serve MODEL
flags:
  tensor: --tensor-parallel-size {tensor}
  pipeline: --pipeline-parallel-size {pipeline}
  data: --data-parallel-size {data}
  expert: --enable-expert-parallel
  max_requests: --max-num-seqs {max_requests}
  max_tokens: --max-num-batched-tokens {max_tokens}
  memory_fraction: --gpu-memory-utilization {memory_fraction}
  fp8_kv: --kv-cache-dtype fp8
  no_prefix_cache: --no-enable-prefix-caching
  prefill: --kv-transfer-config '{"kv_connector":"NixlConnector","kv_role":"kv_both"}'
  decode: --kv-transfer-config '{"kv_connector":"NixlConnector","kv_role":"kv_both"}'

# Fitted by `benchmarks/run serving write`, to this engine's published runs.
starts: 78.9%  # of each kernel's start, what fusion and early launch leave
step: 296 us  # between two steps, which nothing hides
front_end: 23.1 ms  # from the client to the scheduler and back
