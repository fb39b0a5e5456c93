# What every engine has, unless its own file says otherwise.
all_reduce: 5.5 us  # the floor of the engines' own all-reduce in one NVLink domain: vLLM's, timed by aiconfigurator
runtime_memory: 0.6 GiB  # with a step's activations, what vLLM left for neither weights nor KV on an RTX 4090

# Fitted by `benchmarks/run serving write`, to all engines' published runs.
kernels: 95.8%  # the kernels' times after their starts, over the chip's prices
layer: 6.78 us  # a layer's small kernels that its blocks do not list
acceptance: 63.2%  # of a draft, once those before it are accepted; only DeepSeek's heads on random prompts show it
launch: 13.8 us  # the host's time for a kernel, outside a graph
request: 39.8 us  # the host's time for each running request, in each step
schedule: 2.71 ms  # its other time in each step, which it spends beside the device if it overlaps
tokenise: 1.81 us  # for each token of a prompt, one request at a time
# Four in five of those runs were nearer than this to predictions that had not been fitted to their set.
errors: {tpot: 24.2%, ttft: 98.3%}
