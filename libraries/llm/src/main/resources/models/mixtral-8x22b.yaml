# The shape that its makers published, and the sequence length of its main pre-training.
model: {layers: 56, hidden: 6144, ffn: 16384, mlp: swiglu, heads: 48, kv_heads: 8, vocab: 32768,
        experts: 8, active_experts: 2,
        context: 65536}
training: {sequence: 4096}  # unpublished: the usual length in benchmarks
