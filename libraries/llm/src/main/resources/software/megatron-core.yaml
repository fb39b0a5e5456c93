# Megatron-Core with Transformer Engine, as NeMo runs it.
features: [fuse_pointwise, fuse_accumulation, vendor_attention, pad_vocab, overlap_tensor_gradients, overlap_tensor,
           overlap_pipeline, overlap_data, overlap_experts]
dtype: bf16
flash_attention: true
dropout: false
sequence_parallel: true
sharding: optimizer
