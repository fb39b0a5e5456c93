# The shape that its makers published, and the sequence length of its main pre-training.
model: {layers: 80, hidden: 8192, ffn: 28672, mlp: swiglu, heads: 64, kv_heads: 8, vocab: 128256,
        context: 131072}  # Llama 3.1's
training: {sequence: 8192}
