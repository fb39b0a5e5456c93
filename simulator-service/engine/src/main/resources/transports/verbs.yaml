# InfiniBand and RoCE, through NCCL's own transport. The other constants under "collectives" default to its.
network_latency: 0 us
