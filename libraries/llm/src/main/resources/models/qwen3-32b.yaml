# The shape in its makers' config.json.
model: {layers: 64, hidden: 5120, ffn: 25600, mlp: swiglu, heads: 64, kv_heads: 8, head_size: 128, vocab: 151936,
        context: 40960}
training: {sequence: 4096}  # the usual length in benchmarks
