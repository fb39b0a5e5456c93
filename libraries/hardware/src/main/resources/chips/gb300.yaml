name: GB300
extends: gb200
profiler_name: GB300
# Dense peaks and memory rate: ai-dynamo/aiconfigurator, systems/gb300.yaml. The ml-engineering tables (stas00) give
# 5,000 in int8.
matrix: {int8: 165 TFLOP/s, fp4: 15000 TFLOP/s}
vector: {fp64: 1.2 TFLOP/s}  # assumed: a 64th of fp32
memory: 284208 MiB  # as nvidia-smi shows it
power: 1400 W
sustained_clock: 91.4%  # fitted to the B300 and GB300 runs of docs/accuracy.md
