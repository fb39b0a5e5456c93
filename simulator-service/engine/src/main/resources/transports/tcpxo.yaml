# Google's GPUDirect-TCPXO, of A3 Mega. Fitted to the only run at hand, on two nodes (GoogleCloudPlatform/cluster-toolkit).
network_latency: 47.55 us
network_post: 1.549 us
