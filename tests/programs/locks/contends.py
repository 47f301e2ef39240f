"""As workloads/lock_mix.c, for the GIL. A call through PyDLL keeps it, and one through CDLL gives it
up, so the waiter's clock runs from when the holder writes to a pipe."""
import ctypes
import os
import threading
import time

keeping = ctypes.PyDLL(None)
held, passed = os.pipe(), os.pipe()
ROUNDS = 10


def hold(microseconds):
    time.sleep(0.01)
    start = time.monotonic()
    keeping.write(held[1], b".", 1)
    keeping.usleep(microseconds)
    return float(os.read(passed[0], 100)) - start


def in_long_hold():
    return hold(120000)


def in_short_hold():
    return hold(60000)


def in_waiter():
    while os.read(held[0], 1):
        os.write(passed[1], b"%f" % time.monotonic())


def in_condition():
    while True:
        threading.Event().wait(100)


for body in in_waiter, in_condition:
    threading.Thread(target=body, daemon=True).start()
long, short = map(sum, zip(*[(in_long_hold(), in_short_hold()) for _ in range(ROUNDS)]))
print(f"in_waiter {long + short} 0\nin_long_hold {long} 0\nin_short_hold {short} 0")
