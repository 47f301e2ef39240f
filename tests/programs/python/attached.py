"""One thread waits and one computes, until the file "done" appears."""

import os
import threading


def compute() -> None:
    total = 0
    for number in range(200_000):
        total += number * number


def rest(over: threading.Event) -> None:
    over.wait()


def main() -> None:
    over = threading.Event()
    threading.Thread(target=rest, args=(over,), name="a resting thread").start()
    with open("ready", "w", encoding="ascii"):
        pass
    while not os.path.exists("done"):
        compute()
    over.set()


main()
