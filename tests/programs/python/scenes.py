"""Python for the profiler to watch: python3 scenes.py SCENE [ARGUMENT...]"""
import asyncio
import ctypes
import multiprocessing
import os
import sys
import threading
import time


def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for _ in range(5000):
            pass


def in_thread(name, target, *arguments):
    thread = threading.Thread(target=target, args=arguments, name=name)
    thread.start()
    return thread


class Ledger:
    def settle(self, rounds):
        for _ in range(rounds):
            sum(range(30000))  # three quarters
            sum(range(10000))  # one quarter


def größe_関数_𠀀():
    burn(0.1)


def names():
    Ledger().settle(1000)
    größe_関数_𠀀()


def far_lines():
    """Only line 1003 takes time. It comes after long steps forward, and one back."""
    source = "def far(n):\n" + " n += 0\n" * 300 + "\n" * 700 + " max(\n  sum(range(n)),\n"
    scope = {}
    exec(compile(source + "\n" * 300 + "  0)\n", "far.py", "exec"), scope)
    scope["far"](10**7)


def called_back():
    burn(0.002)


def calls_c(library, depth):
    callback = ctypes.CFUNCTYPE(None)(called_back if depth == 0 else lambda: calls_c(library, 0))
    (library.inner_c if depth == 0 else library.outer_c)(callback)


def callbacks(path):
    library = ctypes.CDLL(path)
    for _ in range(150):
        calls_c(library, 1)


def run_odd(function):
    function()


def run_even(function):
    function()


def reuse():
    """Makes and frees functions that differ only in name. Prints how often an address was used
    again by one of the other kind."""
    kinds, reused = {}, 0
    for number in range(3000):
        kind, scope = number % 2, {}
        name = ("made_even", "made_odd_")[kind] + str(10000 + number)
        exec(f"def {name}():\n for _ in range(10000): pass", {}, scope)
        function = scope.pop(name)
        reused += kinds.get(id(function.__code__), kind) != kind
        kinds[id(function.__code__)] = kind
        (run_even, run_odd)[kind](function)
        del function
    print(reused)


def numbers():
    for _ in range(100):
        burn(0.002)
        yield


def relay():
    yield from numbers()


async def leaf():
    for _ in range(100):
        burn(0.002)
        await asyncio.sleep(0)


async def task():
    await leaf()


def generators():
    list(relay())
    asyncio.run(task())


class Subclassed(threading.Thread):
    def run(self):
        vars(self)  # gives it a real dictionary
        self.name = "renamed wörker"
        burn(0.2)


def threads():
    subclassed = Subclassed()
    subclassed.start()
    in_thread("a worker with a long name", burn, 0.2).join()
    subclassed.join()


def in_child():
    burn(0.2)


def forked():
    in_child()
    os._exit(0)


def processes():
    burn(0.05)
    if os.fork() == 0:
        forked()
    os.wait()
    for method in "fork", "spawn", "forkserver":
        child = multiprocessing.get_context(method).Process(target=in_child)
        child.start()
        child.join()


def sleeps():
    time.sleep(1)


def wants_gil():
    time.sleep(0.05)


def waits():
    """PyDLL keeps the GIL through a call, here for a second."""
    others = [in_thread("a sleeper with a long name", sleeps), in_thread("starved", wants_gil)]
    ctypes.PyDLL(None).usleep(1000000)
    for thread in others:
        thread.join()


def descend(depth):
    return burn(0.3) if depth == 0 else descend(depth - 1)


def deep(depth):
    sys.setrecursionlimit(10**6)
    descend(int(depth))


def dive(depth):
    return dive(depth - 1) if depth else 0


def dives():
    """From 3.11, each dive maps memory for its frames, and unmaps it on the way back."""
    import faulthandler

    faulthandler.enable()
    end = time.thread_time() + 0.5
    while time.thread_time() < end:
        dive(600)


def key(number):
    return -number


def entries():
    """Enters and leaves the interpreter's loop as often as it can."""
    end = time.thread_time() + 0.5
    while time.thread_time() < end:
        sum(map(key, (number for number in range(2000))))


def subinterpreter():
    module = __import__("_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters")
    other = module.create()
    module.run_string(other, "def inside():\n sum(range(10**7))\ninside()")
    module.destroy(other)


def through_c(depth, then):
    return then() if depth == 0 else next(map(through_c, [depth - 1], [then]))


def greenlets():
    """One is resumed from many depths, so the words above its frames keep changing."""
    import greenlet

    def serve():
        while True:
            burn(0.02)
            worker.parent.switch()

    worker = greenlet.greenlet(serve)
    for turn in range(20):
        through_c((turn + 5) % 12, worker.switch)
    in_child()


def arithmetic():
    total = 0
    for number in range(10**7):
        total = (total + number) & 255


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
