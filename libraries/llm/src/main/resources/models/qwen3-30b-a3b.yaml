# The shape in its makers' config.json.
model: {layers: 48, hidden: 2048, ffn: 6144, mlp: swiglu, heads: 32, kv_heads: 4, head_size: 128, vocab: 151936,
        experts: 128, active_experts: 8, expert_ffn: 768,
        context: 40960}
training: {sequence: 4096}  # the usual length in benchmarks
