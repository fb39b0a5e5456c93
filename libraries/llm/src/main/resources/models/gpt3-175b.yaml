# The shape that its makers published, and the sequence length of its main pre-training.
alias: gpt3
model: {layers: 96, hidden: 12288, ffn: 49152, mlp: gelu, heads: 96, vocab: 50257, positions: 2048,
        context: 2048}
training: {sequence: 2048}
