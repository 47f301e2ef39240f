"""As workloads/frame_loop.c: frame_loop.py SECONDS PERIOD_US sleep|spin"""
import sys
import time

length, period = float(sys.argv[1]), float(sys.argv[2]) / 1e6


def in_update(end):
    while time.monotonic() < end:
        pass


def in_render(end):
    while time.monotonic() < end:
        pass


origin, frame, update, render = time.monotonic(), 0, 0, 0
busy = 1 if sys.argv[3] == "spin" else 0.5
while frame * period < length:
    start = time.thread_time()
    in_update(origin + period * (frame + 0.3 * busy))
    middle = time.thread_time()
    in_render(origin + period * (frame + busy))
    update += middle - start
    render += time.thread_time() - middle
    if busy < 1:
        time.sleep(max(origin + period * (frame + 1) - time.monotonic(), 0))
    frame = int((time.monotonic() - origin) / period + 1e-6)
print("in_update", update)
print("in_render", render)
