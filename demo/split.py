"""The same 40/50/10 split as split.c. Prints the CPU time that each part really took.

python3 split.py [SECONDS [ROUND_MS]]
"""
import sys
import time


def step(number):
    return (number * 31 + 7) % 1000003


def spin(seconds):
    start = time.thread_time()
    number = 1
    while time.thread_time() < start + seconds:
        for _ in range(2000):
            number = step(number)
    return time.thread_time() - start


def first_function(seconds):
    return spin(seconds)


def second_function(seconds):
    return spin(seconds)


def third_function(seconds):
    return spin(seconds)


def main(seconds=10, round_ms=1000):
    shares = {first_function: 0.4, second_function: 0.5, third_function: 0.1}
    used = dict.fromkeys(shares, 0.0)
    while sum(used.values()) < seconds:
        for function, share in shares.items():
            used[function] += function(share * round_ms / 1000)
    for function, total in used.items():
        print(function.__name__, total)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
