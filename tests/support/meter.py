"""`meter.py LOG PROGRAM WORD...` runs a program as if it were not there, and adds what that cost to LOG."""
import os
import sys
import time

log, *command = sys.argv[1:]
start = time.perf_counter()
# A spawned child would start with this process's peak as its own. A forked one has only a few MB of it.
child = os.fork()
if child == 0:
    os.execv(command[0], command)
_, status, usage = os.wait4(child, 0)
ms = (time.perf_counter() - start) * 1000
mb = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
with open(log, "a", encoding="ascii") as file:
    file.write(f'{{"ms": {ms}, "mb": {mb}}}\n')
sys.exit(os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status))
