"""Writes the made-up recordings in pytorch, tau and nsight.csv, which the manual analyses. Times are in microseconds."""

import json
from pathlib import Path

HERE = Path(__file__).resolve().parent
RANKS, STEPS, SLOW_RANK = 4, 3, 2
GEMM, ALL_REDUCE, OPTIMIZER = (
    "sm90_xmma_gemm_bf16bf16_bf16f32",
    "ncclDevKernel_AllReduce_Sum_bf16_RING_LL",
    "fused_adam",
)
GRADIENTS = {
    "Collective name": "allreduce",
    "In msg nelems": 2**29,
    "Out msg nelems": 2**29,
    "Group size": RANKS,
    "dtype": "BFloat16",
    "Process Group Name": "0",
    "Process Group Ranks": str(list(range(RANKS))),
}


def event(category: str, name: str, start: int, length: int, args: dict[str, object]) -> dict[str, object]:
    process, thread = (0, 7) if category == "kernel" else (100, 100)
    return {
        "ph": "X",
        "cat": category,
        "name": name,
        "pid": process,
        "tid": thread,
        "ts": start,
        "dur": length,
        "args": args,
    }


def pytorch(rank: int) -> str:
    """Data-parallel steps in which one GPU is slow, and the host loads each batch while the GPUs idle."""
    load, fast, slow, transfer, update = 8_000, 40_000, 52_000, 5_000, 2_000
    compute = slow if rank == SLOW_RANK else fast
    kernels = [(GEMM, compute), (ALL_REDUCE, slow - compute + transfer), (OPTIMIZER, update)]
    period = load + slow + transfer + update + 20
    events = []
    for step in range(STEPS):
        begin = 1_000 + step * period
        events.append(event("user_annotation", f"ProfilerStep#{step}", begin, period, {}))
        launch, now = begin + load, begin + load + 10
        for name, length in kernels:
            link: dict[str, object] = {"correlation": len(events)}
            details = GRADIENTS if name == ALL_REDUCE else {}
            events.append(event("cuda_runtime", "cudaLaunchKernel", launch, 5, link))
            events.append(event("kernel", name, now, length, {**link, "stream": 7, "device": 0, **details}))
            launch, now = launch + 10, now + length
        events.append(event("cuda_runtime", "cudaDeviceSynchronize", launch, now + 5 - launch, {}))
    header = {
        "schemaVersion": 1,
        "distributedInfo": {"backend": "nccl", "rank": rank, "world_size": RANKS},
        "deviceProperties": [{"id": 0, "name": "NVIDIA H100 80GB HBM3"}],
    }
    return json.dumps(header)[:-1] + ', "traceEvents": [\n' + ",\n".join(map(json.dumps, events)) + "\n]}\n"


def tau(metric: str, ranks: int) -> str:
    """A solver whose stencil scales, whose all-reduce grows, and whose output is written by every rank in full."""
    timers = {"stencil": 64e6 / ranks, "write_output": 2e6, "MPI_Allreduce()": 0.25e6 * ranks, "MPI_Init()": 1e6}
    if metric == "PAPI_FP_OPS":
        timers = {name: 2_000 * time if name == "stencil" else 0 for name, time in timers.items()}
    lines = [f"{len(timers) + 1} templated_functions_MULTI_{metric}", "# Name Calls Subrs Excl Incl ProfileCalls #"]
    calls = {name: 1 if name == "MPI_Init()" else 100 for name in timers}
    lines.append(f'"main" 1 {sum(calls.values())} 0 {sum(timers.values()):.0f} 0 GROUP="TAU_DEFAULT"')
    for name, value in timers.items():
        group = "MPI" if name.startswith("MPI") else "TAU_USER"
        lines.append(f'"{name}" {calls[name]} 0 {value:.0f} {value:.0f} 0 GROUP="{group}"')
    return "\n".join([*lines, "0 aggregates", ""])


def nsight() -> str:
    """One GPU that copies a batch in and then computes on it, with no overlap."""
    rows = ["Start (ns),Duration (ns),CorrId,Bytes (MB),Device,Ctx,Strm,Name"]
    for step in range(STEPS):
        start = step * 10_000_000
        rows.append(f"{start},2500000,{2 * step},64,NVIDIA H100 (0),1,7,[CUDA memcpy Host-to-Device]")
        rows.append(f"{start + 2_600_000},6000000,{2 * step + 1},,NVIDIA H100 (0),1,7,{GEMM}")
    return "\n".join([*rows, ""])


def write(name: str, text: str) -> None:
    (HERE / name).parent.mkdir(parents=True, exist_ok=True)
    (HERE / name).write_text(text)


if __name__ == "__main__":
    write("nsight.csv", nsight())
    for each in range(RANKS):
        write(f"pytorch/rank{each}.json", pytorch(each))
    for size in (2, 4, 8):
        for each in range(size):
            for counter in ("TIME", "PAPI_FP_OPS"):
                write(f"tau/{size}/MULTI__{counter}/profile.{each}.0.0", tau(counter, size))
