# DeepSpeed's ZeRO round a Hugging Face model, with overlap_comm.
features: [split_loss, overlap_data, early_stop]
dtype: bf16
fp32_gradients: true
flash_attention: true
dropout: false
splits_model: false
sequence_parallel: false
sharding: optimizer
selective: [scores]
