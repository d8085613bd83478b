#!/usr/bin/env python3
"""Data-parallel training on three ranks of one machine, recorded into FOLDER/rank0.json.gz and
so on.

Rank 1 reads its samples from slower storage. It needs PyTorch, but no GPU: sleep stands for the
storage and for a large model, so that the ranks do not compete for cores.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn
from torch.profiler import ProfilerActivity, profile, record_function, schedule
from torch.utils.data import DataLoader, Dataset

RANKS, BATCH, WIDTH = 3, 8, 32
WARMUP_STEPS, STEPS = 3, 5


class Shard(Dataset[torch.Tensor]):
    def __init__(self, seconds_per_sample: float) -> None:
        self.seconds_per_sample = seconds_per_sample

    def __len__(self) -> int:
        return BATCH * (WARMUP_STEPS + STEPS + 4)

    def __getitem__(self, index: int) -> torch.Tensor:
        time.sleep(self.seconds_per_sample)
        return torch.full((WIDTH,), index / 100)


def train(rank: int, folder: Path, workers: int, rendezvous: str) -> None:
    torch.set_num_threads(1)
    dist.init_process_group("gloo", init_method=f"file://{rendezvous}", rank=rank, world_size=RANKS)
    model = nn.parallel.DistributedDataParallel(nn.Linear(WIDTH, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    shard = Shard(0.005 if rank == 1 else 0.0005)
    batches = iter(
        DataLoader(
            shard, BATCH, num_workers=workers, multiprocessing_context="fork" if workers else None
        )
    )
    with profile(
        activities=[ProfilerActivity.CPU],
        schedule=schedule(wait=1, warmup=WARMUP_STEPS - 1, active=STEPS, repeat=1),
        record_shapes=True,
        on_trace_ready=lambda done: done.export_chrome_trace(str(folder / f"rank{rank}.json.gz")),
    ) as profiler:
        for _ in range(WARMUP_STEPS + STEPS):
            batch = next(batches)
            with record_function("forward"):
                time.sleep(0.050)
                loss = model(batch).square().mean()
            with record_function("backward"):
                loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            profiler.step()
    dist.destroy_process_group()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--workers", type=int, default=0, help="the DataLoader's num_workers")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    with tempfile.TemporaryDirectory() as scratch:
        torch.multiprocessing.spawn(
            train, (args.folder, args.workers, f"{scratch}/rendezvous"), RANKS
        )


if __name__ == "__main__":
    main()
