# The shape that its makers published, and the sequence length of its main pre-training.
alias: deepseek
model: {layers: 61, hidden: 7168, ffn: 18432, mlp: swiglu, heads: 128, head_size: 128, vocab: 129280,
        q_rank: 1536, kv_rank: 512, rope_size: 64, value_size: 128,
        experts: 256, active_experts: 8, shared_experts: 1, expert_ffn: 2048, dense_layers: 3,
        expert_groups: 8, active_groups: 4,
        context: 163840}
training: {sequence: 4096}
