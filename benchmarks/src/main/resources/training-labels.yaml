# What the published runs used that their tables, or their nearest inputs for release 1, do not say. Model-labelled, from
# each source's description and recipes. A rule applies where its pattern is found in "set; id; framework; detail; dtype;
# gpu;", and later rules win. `run` and `machine` are settings; $1 is the pattern's first group.
rules:
  - {when: "^korthikanti22", run: [software=megatron-2022]}
  - {when: "^megatron-sc21", run: [software=megatron-2021]}
  - {when: "^mpt-fsdp", run: [software=pytorch-fsdp]}
  - {when: "^llama3-paper", run: [parallel.virtual_stages=8]}  # a layer in each chunk
  - {when: "^nemo;.*DeepSeek.*B200", run: [model.extra_heads=1]}

  - {when: "DeepSeek-V3", run: [model.expert_groups=8, model.active_groups=4]}
  - {when: "GPT-OSS", run: [model.window=128, model.window_layers=18, model.biases=true, model.norm=rms]}
  - {when: "Nemotron_3_Nano", run: [model=../shared/models/NVIDIA-Nemotron-3-Nano-30B-A3B-BF16.json]}
  - {when: "Nemotron_3_Super", run: [model=../shared/models/NVIDIA-Nemotron-3-Super-120B-A12B-FP8.json, model.extra_heads=1]}
  - {when: "DeepSeekV4Flash", run: [model=../shared/models/DeepSeek-V4-Flash.json]}

  - {when: "MXFP8|FP8-MX", run: [training.dtype=mxfp8]}
  - {when: "NVFP4", run: [training.dtype=nvfp4]}
  - {when: "rowwise", run: [training.dtype=fp8_row]}
  - {when: "alltoall dispatcher|; A2A", run: [software.deepep=false]}
  - {when: "capacity factor 1|tokendrop", run: [training.routing=even, software.deepep=false]}

  # Megatron-Bridge's scripts/performance/configs.
  - {when: "^bridge", run: [training.gradient_dtype=bf16, training.recompute=none, software.fuse_loss=true,
                            software.delayed_scaling=false, software.overlap_experts=false]}
  - {when: "^bridge.*DeepSeek-V3", run: ["training.recompute=[qkv]"]}
  - {when: "^bridge-moe.*NeMo (25.11|26.02).*; (B200|H100)", run: [software.deepep=false]}
  - {when: "^bridge-moe.*; (GB200|GB300|B300)|^bridge-other.*; G?B[23]00", run: [software.cuda_graphs=true]}
  - {when: "^bridge-moe.*tokendrop.*; G?B200", run: [software.step_graph=true]}
  - {when: "^bridge-moe.*NeMo 26.0[68].*MXFP8", run: [software.step_graph=true, software.fuse_experts=true, software.overlap_experts=true]}
  - {when: "^bridge-moe.*B200-DeepSeek.*NeMo 26.04.01", run: [software.cuda_graphs=true, software.overlap_experts=true]}
  - {when: "^bridge-moe.*GB300-DeepSeek.*NeMo 26.0[68]", run: [training.recompute=none]}
  - {when: "H100-Nemotron_3_Nano", run: ["training.recompute=[norm, scores, dispatch, mlp_up, activation, mlp_down]"]}
  - {when: "-B200-Nemotron_3_Super", run: [software.cuda_graphs=false]}
  - {when: "-B200-Nemotron_3_Super|-B300-Nemotron_3_Super-NVFP4", run: ["training.recompute=[norm, activation]"]}
  - {when: "^bridge.*LoRA", run: ["training.lora={rank: 32, targets: attention}"]}

  - {when: "^moe-zoo.*recompute norm, act", run: ["training.recompute=[norm, activation]"]}
  # Its loss takes the whole logits, and autograd sums its gradients in the weights' type.
  - {when: "^aleph-a100", run: [software.split_loss=false, training.gradient_dtype=bf16]}
  - {when: "^aleph-a100.*flash_attention2;", run: [software.fuse_norm=false]}
  - {when: "^simumax", run: [software.pack_memory=false]}
  - {when: "^automodel", run: [software.pack_memory=true,software.like=fsdp2, software.fuse_norm=true, software.deepep=true]}

  - {when: "^torchtitan", run: [software.like=torchtitan], machine: [device.power_limit=500 W]}
  - {when: "^torchtitan.*; FSDP;", run: [software.compile=false, software.fuse_norm=false, software.fuse_loss=false]}
  - {when: "^torchtitan.*compile.*TP|^torchtitan.*2D", run: [parallel.sequence_parallel=true]}

  - {when: "MaxText;", run: [software.like=maxtext]}
  - {when: "FSDP=(\\d+)", run: [parallel.shard=$1]}
  - {when: "save_qkv_proj", run: ["training.recompute=[norm, attention, attention_output, mlp_up, activation, mlp_down]"]}
  - {when: "remat minimal", run: [training.recompute=selective]}
  - {when: "; offloads", run: [training.offload=activations]}
  - {when: "offloads decoder_layer_input query", run: ["training.recompute=[norm, attention, attention_output, mlp_up, activation, mlp_down]"]}
  - {when: "offloads decoder_layer_input out_proj", run: ["training.recompute=[norm, attention, mlp_up, activation, mlp_down]"]}
  - {when: "^maxtext-v5p", run: [model.head_size=128]}
  # tpu-recipes' run_recipe.sh.
  - {when: "tpu-v7-(DeepSeek|Qwen3|Llama3-405B)", run: [training.offload=activations]}
  - {when: "tpu-v7-Llama3-70B", run: ["training.recompute=[norm, attention_output, mlp_up, activation, mlp_down]"]}
  
  # Slices, joined by the data centre's network at the rates of "How to Scale Your Model".
  - {when: "^maxtext-v5p; .*-2x(\\d+);",  machine: [network.ici.size=$1, "network.dcn={topology: switch, rate: 50 Gb/s, latency: 10 us}"]}
  - {when: "^tpu-recipes; tpu-v6e-Llama3-405B", machine: [network.ici.size=256, "network.dcn={topology: switch, rate: 100 Gb/s, latency: 10 us}"]}
