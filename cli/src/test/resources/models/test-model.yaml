# A model that only the tests know, to show that one file adds one.
model: {layers: 4, hidden: 2048, ffn: 8192, mlp: swiglu, heads: 16, vocab: 0}
training: {sequence: 64}
