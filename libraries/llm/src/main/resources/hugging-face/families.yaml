# For each model_type, what a key that a config.json leaves out means: the defaults of transformers 5.17.
# `model` gives what the family's code implies, in Orrery's own keys, and overrides the file.
gpt2:
  {n_layer: 12, n_embd: 768, n_head: 12, vocab_size: 50257, n_positions: 1024, tie_word_embeddings: true,
   model: {mlp: gelu, rotary: false}}
gpt_neox:
  {num_hidden_layers: 44, hidden_size: 6144, intermediate_size: 24576, num_attention_heads: 64, vocab_size: 50432,
   max_position_embeddings: 2048, model: {mlp: gelu, rotary: true}}
granite: &llama
  {num_hidden_layers: 32, hidden_size: 4096, intermediate_size: 11008, num_attention_heads: 32, vocab_size: 32000,
   max_position_embeddings: 2048}
llama:
  {<<: *llama, model: {window: 0, mixers: full}}
olmo2: &olmo2
  {<<: *llama, vocab_size: 50304}
olmo3:
  {<<: *olmo2, sliding_window: 4096, sliding_window_pattern: 4}
phi:
  {<<: *llama, num_hidden_layers: 24, hidden_size: 2048, intermediate_size: 8192, vocab_size: 51200, model: {mlp: gelu, rotary: true}}
phi3:
  {<<: *llama, hidden_size: 3072, intermediate_size: 8192, vocab_size: 32064, max_position_embeddings: 4096}
mistral: &mistral
  {<<: *llama, intermediate_size: 14336, num_key_value_heads: 8, max_position_embeddings: 131072, sliding_window: 4096}
mixtral:
  {<<: *mistral, sliding_window: null, num_local_experts: 8, num_experts_per_tok: 2}
qwen2: &qwen2
  {<<: *llama, intermediate_size: 22016, num_key_value_heads: 32, vocab_size: 151936, max_position_embeddings: 32768,
   use_sliding_window: false, max_window_layers: 28}
qwen3:
  {<<: *qwen2, head_dim: 128}
qwen3_moe:
  {<<: *qwen2, num_hidden_layers: 24, hidden_size: 2048, intermediate_size: 6144, num_key_value_heads: 4,
   num_experts: 128, num_experts_per_tok: 8, moe_intermediate_size: 768, max_window_layers: null}
deepseek_v2: &deepseek_v2
  {<<: *llama, vocab_size: 102400, q_lora_rank: 1536, kv_lora_rank: 512, qk_nope_head_dim: 128, qk_rope_head_dim: 64,
   v_head_dim: 128, n_routed_experts: 64, n_shared_experts: 2, moe_intermediate_size: 1407}
deepseek_v3: &deepseek_v3
  {<<: *deepseek_v2, num_hidden_layers: 61, hidden_size: 7168, intermediate_size: 18432, num_attention_heads: 128,
   vocab_size: 129280, max_position_embeddings: 4096, n_routed_experts: 256, n_shared_experts: 1,
   moe_intermediate_size: 2048, num_experts_per_tok: 8, first_k_dense_replace: 3}
kimi_k2: *deepseek_v3
deepseek_v32: &deepseek_v32
  {<<: *deepseek_v3, index_topk: 2048, index_head_dim: 128, index_n_heads: 64}
glm_moe_dsa:
  {<<: *deepseek_v32, num_hidden_layers: 78, hidden_size: 6144, intermediate_size: 12288, num_attention_heads: 64,
   vocab_size: 154880, q_lora_rank: 2048, qk_nope_head_dim: 192, v_head_dim: 256, index_n_heads: 32}
deepseek_v4:
  {num_hidden_layers: 43, hidden_size: 4096, num_attention_heads: 64, head_dim: 512, q_lora_rank: 1024, vocab_size: 129280,
   n_routed_experts: 256, num_experts_per_tok: 6, n_shared_experts: 1, moe_intermediate_size: 2048, hc_mult: 4,
   sliding_window: 128, o_groups: 8, o_lora_rank: 1024, index_n_heads: 64, index_head_dim: 128, index_topk: 512,
   compress_rate_csa: 4, compress_rate_hca: 128}
glm4:
  {num_hidden_layers: 40, hidden_size: 4096, intermediate_size: 13696, num_attention_heads: 32, num_key_value_heads: 2,
   head_dim: 128, vocab_size: 151552}
glm4_moe:
  {num_hidden_layers: 46, hidden_size: 4096, intermediate_size: 10944, num_attention_heads: 96, num_key_value_heads: 8,
   vocab_size: 151552, n_routed_experts: 128, num_experts_per_tok: 8, n_shared_experts: 1, moe_intermediate_size: 1408,
   first_k_dense_replace: 1}
qwen2_moe:
  {<<: *qwen2, num_hidden_layers: 24, hidden_size: 2048, intermediate_size: 5632, num_attention_heads: 16,
   num_key_value_heads: 16, num_experts: 60, num_experts_per_tok: 4, moe_intermediate_size: 1408,
   shared_expert_intermediate_size: 5632}
qwen3_vl_text: {<<: *qwen2, head_dim: 128}
qwen3_5_text: &qwen3_5
  {head_dim: 256, linear_key_head_dim: 128, linear_value_head_dim: 128, linear_num_key_heads: 16, linear_num_value_heads: 32,
   full_attention_interval: 4, vocab_size: 248320, model: {attention_gate: true}}
qwen3_5_moe_text: &qwen3_5_moe
  {<<: *qwen3_5, num_hidden_layers: 40, hidden_size: 2048, num_attention_heads: 16, num_key_value_heads: 2, num_experts: 256,
   num_experts_per_tok: 8, moe_intermediate_size: 512, shared_expert_intermediate_size: 512}
qwen3_next:
  {<<: *qwen3_5_moe, num_hidden_layers: 48, intermediate_size: 5632, vocab_size: 151936, num_experts: 512, num_experts_per_tok: 10}
gemma:
  {num_hidden_layers: 28, hidden_size: 3072, intermediate_size: 24576, num_attention_heads: 16, num_key_value_heads: 16,
   head_dim: 256, vocab_size: 256000, tie_word_embeddings: true, model: {mlp: geglu}}
gemma2: &gemma2
  {num_hidden_layers: 26, hidden_size: 2304, intermediate_size: 9216, num_attention_heads: 8, num_key_value_heads: 4,
   head_dim: 256, vocab_size: 256000, sliding_window: 4096, sliding_window_pattern: 2, tie_word_embeddings: true,
   model: {mlp: geglu}}
gemma3_text: &gemma3
  {<<: *gemma2, vocab_size: 262208, sliding_window_pattern: 6}
gemma4_text:
  {<<: *gemma3, num_hidden_layers: 30, vocab_size: 262144, sliding_window: 512, global_head_dim: 512,
   hidden_size_per_layer_input: 256, enable_moe_block: false}
gpt_oss:
  {num_hidden_layers: 36, hidden_size: 2880, intermediate_size: 2880, num_attention_heads: 64, num_key_value_heads: 8,
   head_dim: 64, vocab_size: 201088, num_local_experts: 128, num_experts_per_tok: 4, sliding_window: 128,
   sliding_window_pattern: 2, model: {biases: true, norm: rms}}
llama4_text:
  {num_hidden_layers: 48, hidden_size: 5120, intermediate_size: 8192, intermediate_size_mlp: 16384, num_attention_heads: 40,
   num_key_value_heads: 8, head_dim: 128, vocab_size: 202048, num_local_experts: 16, num_experts_per_tok: 1,
   attention_chunk_size: 8192, no_rope_layer_interval: 4, model: {shared_experts: 1}}
minimax_m2:
  {num_hidden_layers: 62, hidden_size: 3072, intermediate_size: 1536, num_attention_heads: 48, num_key_value_heads: 8,
   head_dim: 128, vocab_size: 200064, num_local_experts: 256, num_experts_per_tok: 8}
nemotron_h:
  {hidden_size: 4096, intermediate_size: 21504, num_attention_heads: 32, num_key_value_heads: 8, head_dim: 128,
   vocab_size: 131072, ssm_state_size: 128, mamba_num_heads: 128, mamba_head_dim: 64, n_groups: 8,
   model: {mlp: relu, biases: false, rotary: false}}
