# An A100 with release 1's constants, so that its predictions can be compared after a refit.
extends: a100
matrix_efficiency: 86.9%
kernels:
  fit: {small_tile_cost: 0.0301, small_tile_power: 2, last_wave_loss: 0.466, ramp: 150 B, memory_efficiency: 100%,
        reread_cost: 7.38, fill: 2.56 us, split: 1.41 us, choosiness: 100}
attention_efficiency: 60%
portable_attention_efficiency: 34%
memory_efficiency: 72%
