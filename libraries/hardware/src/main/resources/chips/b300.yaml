name: B300 SXM
extends: b200
profiler_name: B300
# Dense peaks and memory rate: ai-dynamo/aiconfigurator, systems/b300_sxm.yaml. The ml-engineering tables (stas00) give
# the fp32 rate, and differ on others: 8,000 GB/s, 4,500 in int8 and 12,600 in fp4.
matrix: {int8: 153.5 TFLOP/s, fp4: 14000 TFLOP/s}
vector: {fp64: 1.2 TFLOP/s, fp32: 80 TFLOP/s}  # fp64 is assumed: a 64th of fp32
memory: 275040 MiB  # as nvidia-smi shows it; sold as 288 GB
power: 1100 W
memory_rate: 7750 GB/s
sustained_clock: 91.4%  # fitted to the B300 and GB300 runs of docs/accuracy.md
