# The shape in its makers' config.json.
model: {layers: 80, hidden: 8192, ffn: 28672, mlp: swiglu, heads: 64, kv_heads: 8, head_size: 128, vocab: 32000,
        context: 4096}
training: {sequence: 4096}  # that of its main training
