# The shape in its makers' config.json.
model: {layers: 62, hidden: 3072, ffn: 1536, mlp: swiglu, heads: 48, kv_heads: 8, head_size: 128, vocab: 200064,
        experts: 256, active_experts: 8, expert_ffn: 1536,
        context: 196608}
training: {sequence: 4096}  # the usual length in benchmarks
