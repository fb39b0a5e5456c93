# The shape in its makers' config.json.
model: {layers: 61, hidden: 7168, ffn: 18432, mlp: swiglu, heads: 64, kv_heads: 64, head_size: 128, vocab: 163840,
        q_rank: 1536, kv_rank: 512, rope_size: 64, value_size: 128,
        experts: 384, active_experts: 8, shared_experts: 1, expert_ffn: 2048, dense_layers: 1,
        context: 262144}
training: {sequence: 4096}  # the usual length in benchmarks
