# A chip that does not exist: an H100 with half as many SMs again, and twice the memory at twice the rate.
name: H100 and a half
extends: h100
matrix: {fp16: 1483 TFLOP/s, bf16: 1483 TFLOP/s, fp8: 2968 TFLOP/s}
kernels: {sms: 198}
memory: 160 GiB
memory_rate: 6700 GB/s
