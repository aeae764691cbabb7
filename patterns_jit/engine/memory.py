"""How much memory this process may still take."""

import sys
from contextlib import suppress
from pathlib import Path

import psutil

# A container's limit and its statistics, under cgroups 2 and 1, with the field for memory in use.
_CONTAINER_FILES = [
    ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory.stat", "anon"),
    ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "/sys/fs/cgroup/memory/memory.stat", "rss"),
]


def free_memory() -> int:
    """Bytes left under the tightest of the limits on the machine, container and process."""
    room = [psutil.virtual_memory().available]
    for most, statistics, used in _CONTAINER_FILES:
        with suppress(OSError, ValueError, KeyError):  # no such container, or no limit
            fields = dict(line.split() for line in Path(statistics).read_text().splitlines())
            room.append(int(Path(most).read_text()) - int(fields[used]))
    if psutil.LINUX:
        process = psutil.Process()
        address_space = process.rlimit(psutil.RLIMIT_AS)[0]
        if address_space != psutil.RLIM_INFINITY:
            room.append(address_space - process.memory_info().vms)
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):  # not on a worker
            if limit := distributed.get_worker().memory_manager.memory_limit:
                room.append(limit - psutil.Process().memory_info().rss)
    return max(min(room), 0)
