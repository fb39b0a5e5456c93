# The shape that its makers published, and the sequence length of its main pre-training.
model: {layers: 126, hidden: 16384, ffn: 53248, mlp: swiglu, heads: 128, kv_heads: 8, vocab: 128256,
        context: 131072}  # Llama 3.1's
training: {sequence: 8192}
