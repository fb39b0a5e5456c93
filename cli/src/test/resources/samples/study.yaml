workload: llama3-8b
machine: dgx-h100
tokens: 100B
price: 2.50
set: {training.global_batch: 256}
parameters:
  nodes: [2, 4]
  parallel.tensor: {from: 1, to: 4, steps: 3}
  network.scale_out.rate: {from: 50 Gb/s, to: 400 Gb/s, scale: log}
constraints: {devices: {max: 64}, days: {max: 5}}
objectives: [days, cost]
strategy: {name: genetic, population: 8}
stop: {evaluations: 20, time: 10 min}
