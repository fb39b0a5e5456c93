# Megatron-LM as in Korthikanti et al., 2022.
features: [fuse_pointwise, fuse_norm, split_loss, pad_vocab, fuse_accumulation, overlap_tensor_gradients]
dtype: fp16
fp32_gradients: true
flash_attention: false
dropout: true
splits_model: true
sequence_parallel: true
sharding: none
selective: [scores]
