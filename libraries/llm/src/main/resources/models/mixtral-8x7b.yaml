# The shape that its makers published, and the sequence length of its main pre-training.
alias: mixtral
model: {layers: 32, hidden: 4096, ffn: 14336, mlp: swiglu, heads: 32, kv_heads: 8, vocab: 32000,
        experts: 8, active_experts: 2,
        context: 32768}
training: {sequence: 4096}  # unpublished: the usual length in benchmarks
