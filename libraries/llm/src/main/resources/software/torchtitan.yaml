# torchtitan: FSDP2, with each layer compiled. Its selective policy keeps attention's output and every other GEMM's.
features: [fuse_pointwise, fuse_norm, split_loss, fuse_loss, overlap_data, overlap_pipeline, flat_parameters, gather_fp8, early_stop,
           compile]
dtype: bf16
fp32_gradients: true
flash_attention: true
dropout: false
splits_model: true
sequence_parallel: true
sharding: full
selective: [norm, attention_output, gate, activation]
