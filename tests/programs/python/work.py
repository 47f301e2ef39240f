"""A fixed amount of work. Prints the CPU time and the real time that it took.

python3 work.py calls|library
"""
import ast
import copy
import json
import sys
import time


def fibonacci(number):
    return number if number < 2 else fibonacci(number - 1) + fibonacci(number - 2)


def calls():
    """Nothing but calls, about 25 deep."""
    fibonacci(35)


def library():
    """Many different functions, with generators, some 30 deep."""
    with open(ast.__file__, encoding="utf-8") as file:
        tree = ast.parse(file.read())
    for _ in range(8):
        json.dumps(ast.unparse(copy.deepcopy(tree)).split(), indent=1)


start = time.perf_counter()
globals()[sys.argv[1]]()
print(time.process_time(), time.perf_counter() - start)
