# What ListSettings offers for serving, in the form of training.yaml. A key with no choices may give its default.
- title: Load
  keys:
    - [load.concurrency, Concurrent users, "Each sends when its last request ends. A list, such as [1, 8, 64], gives several loads.", {default: "32, if no rate"}]
    - [load.rate, Requests a second, "Poisson arrivals, in place of users who wait."]
    - [load.input, Prompt tokens, "Of each request.", {default: 1024}]
    - [load.output, Output tokens, "Of each answer.", {default: 1024}]
    - [limits.ttft, TTFT limit, "The mean that the cheapest deployment must keep, such as 1 s."]
    - [limits.tpot, TPOT limit, "The mean that the cheapest deployment must keep, such as 40 ms."]
- title: Deployment
  keys:
    - [serving.engine, Engine, "The server that batches the requests.", engines]
    - [serving.weights, Weights, "Their number type.", [bf16, fp16, fp8, fp8_block, int8, nvfp4, mxfp4, int4]]
    - [serving.kv, KV cache, "Its number type.", [bf16, fp16, fp8]]
    - [parallel.workers, Workers, "Copies of the model.", {default: 1}]
    - [parallel.tensor, Tensor (TP), "Devices that share each of attention's matrices."]
    - [parallel.pipeline, Pipeline (PP), "Stages of layers.", {default: 1}]
    - [parallel.data, Data (DP), "Ranks of a worker that each have their own requests.", {default: 1}]
    - [parallel.expert, Expert (EP), "Groups that share out the experts.", {default: 1}]
- title: Engine
  keys:
    - [serving.max_requests, Requests in a step, "At most."]
    - [serving.max_tokens, Tokens in a step, "At most."]
    - [serving.memory_fraction, Memory fraction, "As the engine means it."]
    - [serving.chunked_prefill, Chunked prefill, "Whether a prompt may span steps.", [true, false]]
    - [serving.prefix_cache, Prefix cache, "Whether KV is kept for later requests.", [true, false]]
    - [serving.routing, Expert routing, "How tokens spread over experts.", [skewed, random, even]]
    - [speculation.drafts, Draft tokens, "Guessed in each step.", {default: 0}]
    - [speculation.accepted, Accepted tokens, "What a step yields, on average."]
- title: Prefill workers
  keys:
    - [prefill.workers, Workers, "Workers that only prefill. With any, serving is disaggregated."]
    - [prefill.tensor, Tensor (TP), "Of each."]
    - [prefill.data, Data (DP), "Of each."]
    - [prefill.expert, Expert (EP), "Of each."]
- title: More of the load
  keys:
    - [load.requests, Requests, "How many are simulated."]
    - [load.length_floor, Length floor, "Lengths are uniform from this share of them up.", {default: 1}]
    - [load.prefix, Shared prefix, "Tokens that all prompts start with.", {default: 0}]
    - [load.burstiness, Burstiness, "1 is Poisson, and less is burstier."]
    - [load.speed, Trace speed, "How many times faster a trace's requests are sent."]
- title: Chip
  keys:
    - [device.chip, Chip, "Another chip in the same machine.", chips]
