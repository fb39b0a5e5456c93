weights: weights.safetensors
inputs: images
labels: labels
layers:
  - {conv: first.weight, bias: first.bias, padding: 1, activation: relu}
  - {conv: second.weight, name: block, stride: 1, add: first, activation: gelu, max_pool: 2}
  - {linear: scores.weight}
