# Slingshot 11 where A100s reach shared ports through the CPU's PCIe 4. Fitted to 8 nodes of Argonne's Polaris.
extends: slingshot
network_ll128: false  # not fitted: NCCL does without it where the way to a port leads through the CPU
network_efficiency: 0.7212
network_p2p_efficiency: 0.374
