device: {vector: {fp32: 1 TFLOP/s}, memory: 8 GiB, memory_rate: 1 TB/s, launch: 1 us}
network:
  board: {topology: graph, links: [[0, hub], {between: [1, hub], rate: 50 GB/s}], rate: 100 GB/s, latency: 1 ns}
  rack: {topology: torus, dimensions: [2, 3], planes: true, rate: 200 Gb/s, latency: 0.1 us}
  hall: {topology: dragonfly, size: 4, ports: 1, concentration: 1, group_size: 2, routing: ecmp, rate: 100 Gb/s, latency: 1 us}
collectives: {algorithm: hierarchical, efficiency: 80%}
overrides: {links: {rack: {device0-device2: {dead: true}}}}
