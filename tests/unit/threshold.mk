build/tests/unit/threshold: build/obj/asan/lib/locks/threshold.o
