model: {layers: 2, hidden: 512, ffn: 2048, mlp: swiglu, heads: 8, vocab: 1024}
training: {sequence: 256, global_batch: 2, micro_batch: 1, recompute: none}
parallel: {tensor: 1, data: 1}
measured: {seconds: 0.012, memory: 2.5 GiB}
