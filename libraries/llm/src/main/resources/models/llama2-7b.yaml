# The shape in its makers' config.json.
model: {layers: 32, hidden: 4096, ffn: 11008, mlp: swiglu, heads: 32, kv_heads: 32, head_size: 128, vocab: 32000,
        context: 4096}
training: {sequence: 4096}  # that of its main training
