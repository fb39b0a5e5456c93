# AWS's Elastic Fabric Adapter, through aws-ofi-nccl. Fitted to all-reduce on two p5.48xlarge, as AWS published it.
network_latency: 21.59 us
