# PyTorch's first FSDP, without compilation, as LLM Foundry runs it.
features: [fuse_loss, fuse_norm, split_loss, overlap_data, flat_parameters, pack_memory, delayed_scaling]
dtype: bf16
fp32_gradients: false
flash_attention: true
dropout: false
splits_model: false
sequence_parallel: false
sharding: full
selective: [scores]
