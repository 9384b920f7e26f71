"""Generates a driver's log with the mix of lines that a streaming job writes."""

from pathlib import Path

TASKS = 8


def stage(number: int) -> str:
    """One broadcast of the job's, of which every other is destroyed, one of Spark's, and the tasks of a stage."""
    day, second = divmod(number, 86_400)
    stamp = f"26/01/{1 + day % 28:02} {second // 3600:02}:{second // 60 % 60:02}:{second % 60:02} INFO"
    lines = []
    jobs, sparks = (2 * number, "16.0 MiB", "Job.scala:7"), (2 * number + 1, "19.4 KiB", "DAGScheduler.scala:1")
    for made, size, site in (jobs, sparks):
        block = f"broadcast_{made}"
        lines += [
            f"MemoryStore: Block {block} stored as values in memory (estimated size {size}, free 991.8 MiB)",
            f"MemoryStore: Block {block}_piece0 stored as bytes in memory (estimated size 8.4 KiB, free 991.7 MiB)",
            f"BlockManagerInfo: Added {block}_piece0 in memory on worker-1:38127 (size: 8.4 KiB, free: 1007.8 MiB)",
            f"SparkContext: Created broadcast {made} from broadcast at {site}",
        ]
    for task in range(TASKS):
        name = f"task {task}.0 in stage {number}.0 (TID {number * TASKS + task})"
        lines += [
            f"TaskSetManager: Starting {name} (worker-1, executor 1, partition {task}, PROCESS_LOCAL, 9012 bytes)",
            f"TaskSetManager: Finished {name} in 31 ms on worker-1 (executor 1) ({task + 1}/{TASKS})",
        ]
    if number % 2:
        lines.append(f"TorrentBroadcast: Destroying Broadcast({2 * number}) (from destroy at Job.scala:9)")
    return "".join(f"{stamp} {line}\n" for line in lines)


def write(path: Path, size: int) -> int:
    """Writes at least `size` bytes, and returns how many broadcasts the job has made in them."""
    stages = written = 0
    with path.open("w", encoding="ascii") as log:
        while written < size:
            written += log.write(stage(stages))
            stages += 1
    return stages
