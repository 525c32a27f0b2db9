import threading
from concurrent.futures import CancelledError

import pytest

from diarist.runtime.workers import Job, Workers, advance, parallel_map, stage


def test_a_stage_counts_for_no_more_than_its_share():
    job = Job(Workers(2))

    def work():
        with stage(0.5):
            for _ in range(3):
                parallel_map(abs, range(8), share=1)
            first = job.fraction
        with stage(0.5):
            advance(0.5)
            return first, job.fraction

    assert job.start(work).result() == pytest.approx((0.5, 0.75), abs=0.01)
    assert 0.98 < job.fraction < 1


def test_a_cancelled_job_ends_at_its_next_item():
    job, done = Job(Workers(1)), []

    def work(item):
        done.append(item)
        if item == 2:
            job.cancel()

    with pytest.raises(CancelledError):
        job.start(lambda: parallel_map(work, range(9))).result()
    assert done == [0, 1, 2]


def test_nested_work_stays_on_the_threads_of_its_job():
    def names(_):
        return Workers(8).map(lambda _: threading.current_thread().ident, range(20))

    assert len({name for some in Workers(2).map(names, range(6)) for name in some}) <= 2
