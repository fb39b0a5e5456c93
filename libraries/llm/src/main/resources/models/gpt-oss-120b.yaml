# The shape in its makers' config.json.
model: {layers: 36, hidden: 2880, ffn: 2880, mlp: swiglu, heads: 64, kv_heads: 8, head_size: 64, vocab: 201088,
        window: 128, window_layers: 18, biases: true, norm: rms,
        experts: 128, active_experts: 4, expert_ffn: 2880,
        context: 131072}
training: {sequence: 4096}  # the usual length in benchmarks
