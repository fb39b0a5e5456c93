# Megatron-LM as in Narayanan et al., 2021.
features: [fuse_pointwise, fuse_norm, split_loss, pad_vocab]
dtype: fp16
fp32_gradients: true
flash_attention: false
dropout: true
splits_model: true
sequence_parallel: false
sharding: none
selective: [scores]
