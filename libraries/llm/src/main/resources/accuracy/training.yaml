# How far published training runs lay from their predictions, with each set left out of the fit in turn: four runs in
# five were nearer than this. Written by `benchmarks/run training write`.
dense: 15.4%
experts: 31.3%
host_bound: 22.4%
rivals: 6.0%  # the predicted gap between two layouts of one job from which four in five were measured in that order
# What those runs cover.
chips: [A100 SXM4 80 GB, H100 SXM5, B200 SXM, GB200, B300 SXM, GB300, TPU v5p, TPU v6e, TPU v7]
most_ranks: 16384
