# MaxText: XLA compiles and launches the whole step. Its selective policy is "minimal", which keeps the GEMMs' outputs.
features: [fuse_pointwise, fuse_norm, split_loss, fuse_loss, fuse_accumulation, vendor_attention, overlap_tensor_gradients,
           overlap_tensor, overlap_pipeline, overlap_data, flat_parameters, pack_memory, delayed_scaling, gather_fp8, early_stop,
           compile, step_graph]
dtype: bf16
fp32_gradients: false
flash_attention: true
dropout: false
splits_model: true
sequence_parallel: true
sharding: full
selective: [norm, attention, activation]
