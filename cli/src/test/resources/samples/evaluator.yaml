evaluator: neuron
timeout: 5 s
parameters:
  sodium: {from: 0.25, to: 4}
  shape: [round, flat]
objectives: [error]
strategy: annealing
seed: 3
stop: {target: 0.1}
