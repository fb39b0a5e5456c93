# PyTorch's FSDP2 round a plain model, without compilation.
features: [split_loss, overlap_data, flat_parameters, early_stop]
dtype: bf16
fp32_gradients: false
flash_attention: true
dropout: false
splits_model: false
sequence_parallel: true
sharding: full
selective: [scores]
