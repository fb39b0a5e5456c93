name: H800 SXM
extends: h100
profiler_name: H800(?! PCIe| NVL)
# Dense peaks, memory size and memory rate: third-party tables that agree, as the maker publishes none.
matrix: {fp64: 1 TFLOP/s}
vector: {fp64: 1 TFLOP/s}
