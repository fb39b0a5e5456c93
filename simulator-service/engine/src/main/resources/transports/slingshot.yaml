# HPE Slingshot 11, through aws-ofi-nccl.
# Fitted to all-reduce on 32 GH200 nodes of Alps (boeschf/nccl-benchmark-on-alps-2025).
network_efficiency: 0.9517
network_ll_efficiency: 0.008888
# Fitted to 8 nodes of Argonne's Polaris, as Alps has no all-gather or all-to-all.
network_post: 8.556 us
network_peer: 9.993 us
