# The shape in its makers' config.json.
model: {layers: 48, hidden: 8192, ffn: 22016, mlp: swiglu, heads: 64, kv_heads: 8, head_size: 128, vocab: 32000,
        context: 16384}
training: {sequence: 16384}  # that of its main training
