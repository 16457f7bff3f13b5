import threading

import pytest

from duckmetrics.kernels.lists import run_all


def test_results_keep_the_order_of_the_jobs():
    both = threading.Barrier(2, timeout=60)

    def square(number):
        both.wait()
        return number**2

    assert run_all(square, range(8), threads=2) == [0, 1, 4, 9, 16, 25, 36, 49]


def test_the_fault_of_the_earliest_job_is_raised_and_no_more_are_started():
    started, second_has_failed = [], threading.Event()

    def fail(number):
        started.append(number)
        if number == 0:
            second_has_failed.wait(60)
        second_has_failed.set()
        raise ValueError(f"job {number}")

    with pytest.raises(ValueError, match="job 0"):
        run_all(fail, range(100), threads=2)
    assert sorted(started) == [0, 1]
