# For each model_type, what a key that a config.json leaves out means: the defaults of transformers 5.17.
gpt2:
  {n_layer: 12, n_embd: 768, n_head: 12, vocab_size: 50257, n_positions: 1024, tie_word_embeddings: true}
gpt_neox:
  {num_hidden_layers: 44, hidden_size: 6144, intermediate_size: 24576, num_attention_heads: 64, vocab_size: 50432,
   max_position_embeddings: 2048}
llama: &llama
  {num_hidden_layers: 32, hidden_size: 4096, intermediate_size: 11008, num_attention_heads: 32, vocab_size: 32000,
   max_position_embeddings: 2048}
mistral: &mistral
  {<<: *llama, intermediate_size: 14336, num_key_value_heads: 8, max_position_embeddings: 131072, sliding_window: 4096}
mixtral:
  {<<: *mistral, sliding_window: null, num_local_experts: 8, num_experts_per_tok: 2}
qwen2: &qwen2
  {<<: *llama, intermediate_size: 22016, num_key_value_heads: 32, vocab_size: 151936, max_position_embeddings: 32768}
qwen3:
  {<<: *qwen2, head_dim: 128}
qwen3_moe:
  {<<: *qwen2, num_hidden_layers: 24, hidden_size: 2048, intermediate_size: 6144, num_key_value_heads: 4,
   num_experts: 128, num_experts_per_tok: 8, moe_intermediate_size: 768}
deepseek_v2: &deepseek_v2
  {<<: *llama, vocab_size: 102400, q_lora_rank: 1536, kv_lora_rank: 512, qk_nope_head_dim: 128, qk_rope_head_dim: 64,
   v_head_dim: 128, n_routed_experts: 64, n_shared_experts: 2, moe_intermediate_size: 1407}
deepseek_v3:
  {<<: *deepseek_v2, num_hidden_layers: 61, hidden_size: 7168, intermediate_size: 18432, num_attention_heads: 128,
   vocab_size: 129280, max_position_embeddings: 4096, n_routed_experts: 256, n_shared_experts: 1,
   moe_intermediate_size: 2048, num_experts_per_tok: 8, first_k_dense_replace: 3}
