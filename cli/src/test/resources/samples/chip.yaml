extends: h100
name: trial
matrix: {bf16: 1.2 PFLOP/s, fp8: 2400 TFLOP/s}
memory: 96 GiB
memory_rate: 4.5 TB/s
launch: 2.5 us
sustained_clock: 85%
