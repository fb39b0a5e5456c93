# The constants of the NCCL algorithms, where neither a machine nor its transport gives them.

# Fitted to NVIDIA's measurements on 2 and 8 H100s (ai-dynamo/aiconfigurator).
launch: 5.16 us
step: 769 ns
efficiency: 0.8014
copy_rate: 952.6 GB/s
ll_efficiency: 0.303
ll128_setup: 6.6 us
ll128_efficiency: 0.6378
simple_setup: 28.05 us
nvls_setup: 41 us
nvls_efficiency: 0.629
p2p_setup: 5.24 us
p2p_efficiency: 0.739

# Fitted to InfiniBand runs on 10 nodes of H100s, and on 2 nodes of Argonne's Sophia.
network_setup: 0 s
network_step: 3.888 us
network_post: 1.244 us
network_peer: 5.26 us
network_efficiency: 0.9517
network_ll_efficiency: 0.073
network_p2p_efficiency: 0.894

# Not fitted: what NCCL's own tables give a branching tree on Ampere and Hopper.
tree_efficiency: 0.75

# These change nothing until a preset or a transport gives them.
nvls_step: 0 us
host_rate: 1e18 B/s
network_latency: 0 us
ll128: true
network_ll: true
network_ll128: true
