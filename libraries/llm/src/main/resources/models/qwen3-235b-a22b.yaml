# The shape in its makers' config.json.
model: {layers: 94, hidden: 4096, ffn: 12288, mlp: swiglu, heads: 64, kv_heads: 4, head_size: 128, vocab: 151936,
        experts: 128, active_experts: 8, expert_ffn: 1536,
        context: 40960}
training: {sequence: 4096}  # the usual length in benchmarks
