# Megatron-Core with Transformer Engine, as NeMo runs it.
features: [fuse_pointwise, fuse_norm, split_loss, fuse_accumulation, vendor_attention, pad_vocab, overlap_tensor_gradients,
           overlap_tensor, overlap_pipeline, overlap_data, overlap_experts, overlap_shared_experts, deepep,
           pack_memory, delayed_scaling, gather_fp8]
dtype: bf16
fp32_gradients: true
flash_attention: true
dropout: false
splits_model: true
sequence_parallel: true
sharding: optimizer
selective: [scores]
