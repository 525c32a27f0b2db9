"""BLAS's own threads change the last bits of a product, so tasks must never see them."""

import threading

import numpy as np
from threadpoolctl import threadpool_info

from diarist.runtime.workers import Job, Workers


def blas_threads(_=None):
    np.ones((2, 2)) @ np.ones((2, 2))
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_still_works_after_tasks_end_out_of_order():
    before = blas_threads()
    workers, started, finish = Workers(2), threading.Barrier(2), threading.Event()
    first_inside = threading.Event()
    first = Job(workers).start(lambda: (first_inside.set(), started.wait(10)))
    first_inside.wait(10)
    second = Job(workers).start(lambda: (started.wait(10), finish.wait(10)))
    first.result()
    finish.set()
    second.result()
    assert blas_threads() == before
    assert 1 in Workers(1).map(blas_threads, [0])[0]
