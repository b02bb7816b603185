"""Print the CPU seconds that the package takes from a scene to a file, on one thread."""

import sys
import time

import kerr_render as kr

kr.set_threads(1)
scene, output = kr.Scene(sys.argv[1]), sys.argv[2]


def once() -> float:
    started = time.process_time()
    scene.save(output, layers=output.endswith(".exr"), device="cpu")
    return time.process_time() - started


print(min(once() for _ in range(2)))
