# What ListSettings offers for a training run: [KEY, TITLE, DESCRIPTION, CHOICES]. Choices may be a folder of data files.
- title: Layout
  keys:
    - [parallel.tensor, Tensor (TP), "Ranks that share each matrix."]
    - [parallel.pipeline, Pipeline (PP), "Stages of layers."]
    - [parallel.context, Context (CP), "Ranks that share each sequence."]
    - [parallel.data, Data (DP), "Replicas. TP x PP x CP x DP is the rank count."]
    - [parallel.expert, Expert (EP), "Ranks that share a layer's experts."]
    - [parallel.virtual_stages, Virtual stages (VPP), "Chunks of the model on each stage."]
    - [parallel.sharding, Sharding, "ZeRO 0 to 3.", [none, optimizer, gradients, full]]
    - [parallel.schedule, Schedule, "The order of a pipeline's passes.", [1f1b, interleaved, gpipe, zero-bubble, dualpipe]]
- title: Step
  keys:
    - [training.global_batch, Global batch, "Sequences in a step."]
    - [training.micro_batch, Micro-batch, "Sequences in one pass."]
    - [training.sequence, Sequence, "Tokens in a sequence."]
    - [training.dtype, Number type, "That of the layers' matrices.", [bf16, fp16, fp8, fp8_row, fp8_block, mxfp8, fp4, nvfp4, mxfp4, tf32, fp32]]
    - [training.recompute, Recomputation, "Activations that are worked out again, and not kept.", [none, selective, full]]
    - [software, Software, "The framework whose fusions and overlaps are assumed.", software]
- title: More of the layout and the step
  keys:
    - [parallel.sequence_parallel, Sequence parallel, "Whether tensor ranks also share norms and residuals.", [true, false]]
    - [parallel.expert_tensor, Expert tensor (ETP), "Ranks that share each expert's matrices."]
    - [parallel.shard, Shard group (HSDP), "Ranks that share out one copy of the sharded state."]
    - [parallel.layers, Layers of each chunk, "A list, such as [19, 21, 21, 19]."]
    - [parallel.bucket, Gradient bucket, "Gradients that are reduced together, such as 160 MB."]
    - [ranks, Ranks, "Use only so many of the machine's devices."]
    - [training.gradient_dtype, Gradient type, "In which gradients are summed and sent.", [fp32, bf16, fp16]]
    - [training.recompute_layers, Recomputed layers, "How many layers of each chunk are recomputed."]
    - [training.offload, Offload, "What is kept in the host's memory.", [activations, optimizer, "[activations, optimizer]"]]
    - [training.offload_layers, Offloaded layers, "How many layers of each chunk offload."]
    - [training.optimizer, Optimizer, "It decides the state for each weight.", [adam, adamw, lion, sgd, none]]
    - [training.lora.rank, LoRA rank, "Freezes the model, and trains adapters of this rank."]
    - [training.flash_attention, Flash attention, "Whether attention is one fused kernel.", [true, false]]
    - [training.dropout, Dropout, "Whether the layers have it.", [true, false]]
    - [training.routing, Expert routing, "How tokens spread over experts.", [random, skewed, even]]
    - [training.expert_imbalance, Expert imbalance, "The busiest rank's tokens over the mean."]
- title: Software features
  keys:
    - [software.overlap_tensor, Overlap TP, "GEMMs are cut up to hide their collectives.", [true, false]]
    - [software.overlap_data, Overlap DP, "Gradients and weights travel beside the layers.", [true, false]]
    - [software.overlap_pipeline, Overlap PP, "Interleaved stages compute while they send.", [true, false]]
    - [software.overlap_experts, Overlap EP, "Passes hide each other's all-to-alls.", [true, false]]
    - [software.deepep, DeepEP, "A token goes once to each NVLink domain.", [true, false]]
    - [software.fuse_loss, Fused loss, "Cross-entropy is one kernel each way.", [true, false]]
    - [software.compile, Compiled layers, "The host pays less for each operator.", [true, false]]
    - [software.cuda_graphs, CUDA graphs, "Each block is launched at once.", [true, false]]
- title: Model sizes
  keys:
    - [model.layers, Layers, "Transformer layers."]
    - [model.hidden, Hidden size, "The width of the residual stream."]
    - [model.ffn, MLP size, "The inner width of an MLP."]
    - [model.heads, Heads, "Attention's query heads."]
    - [model.kv_heads, KV heads, "Its key and value heads."]
    - [model.vocab, Vocabulary, "Its tokens."]
- title: Checkpoints and failures
  keys:
    - [checkpoint.interval, Checkpoint interval, "Such as 30 min. By default, the one that loses least."]
    - [checkpoint.blocks_for, A save blocks for, "Such as 20 s."]
    - [reliability.failures_per_1000_node_days, Failure rate, "For each 1,000 node-days."]
    - [reliability.restart, Restart, "From a failure until steps run again, such as 10 min."]
- title: Chip
  keys:
    - [device.chip, Chip, "Another chip in the same machine.", chips]
