# The shape in its makers' config.json.
model: {layers: 36, hidden: 4096, ffn: 12288, mlp: swiglu, heads: 32, kv_heads: 8, head_size: 128, vocab: 151936,
        context: 40960}
training: {sequence: 4096}  # the usual length in benchmarks
