# The shape that its makers published, and the sequence length of its main pre-training.
model: {layers: 32, hidden: 4096, ffn: 14336, mlp: swiglu, heads: 32, kv_heads: 8, vocab: 128256,
        context: 131072}  # Llama 3.1's
training: {sequence: 8192}
