"""`make bench-python`: the ring's visits into pyarrow, turn by turn with read_floor."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import pyarrow

import earl

TURNS = 5
FIELDS = ["time", "process", "region", "duration", "exclusive"]
folder = Path(sys.argv[1])
anchor = folder / "ring/traces.otf2"
if not anchor.exists():
    subprocess.run([folder / "make_trace", anchor.parent, "16", "43000"], check=True)

times = {"read_floor": [], "visits to pyarrow": [], "its CPU time": []}
for _ in range(TURNS):
    start = time.perf_counter()
    subprocess.run([folder / "read_floor", anchor], check=True, stdout=subprocess.DEVNULL)
    times["read_floor"].append(time.perf_counter() - start)
    with earl.open(anchor) as trace:
        start, cpu = time.perf_counter(), time.process_time()
        table = pyarrow.table(trace.visits().table(FIELDS))
        times["visits to pyarrow"].append(time.perf_counter() - start)
        times["its CPU time"].append(time.process_time() - cpu)
    rows = table.num_rows
    del table

print(f"Ring of 16 ranks: {rows} visits, {len(FIELDS)} columns\n{'seconds':>30} {'ratio':>8}")
for name, seconds in times.items():
    median = statistics.median(seconds)
    print(f"  {name:19} {median:8.3f} {median / statistics.median(times['read_floor']):8.2f}")
