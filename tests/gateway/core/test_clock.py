import pytest

from pinecall_gateway.core.clock import Clock


@pytest.fixture
def clock():
    return Clock(100)


def test_timers_fire_at_their_own_times_and_ties_in_the_order_set(clock):
    fired = []
    for name, seconds in [("late", 6), ("b", 5), ("a", 5), ("early", 1), ("past", -3)]:
        clock.after(seconds, lambda name=name: fired.append((name, clock.now)))
    assert clock.next_due == 100
    clock.advance_to(105)
    assert fired == [("past", 100), ("early", 101), ("b", 105), ("a", 105)]
    assert clock.next_due == 106


def test_a_timer_set_on_the_way_fires_on_the_way(clock):
    fired = []
    clock.after(1, lambda: clock.after(1, lambda: fired.append(clock.now)))
    clock.advance_to(110)
    assert (fired, clock.now, clock.next_due) == ([102], 110, None)


def test_time_never_goes_back(clock):
    clock.advance_to(50)
    assert clock.now == 100


def test_a_cancelled_timer_does_not_fire_and_the_rest_keep_their_order(clock):
    fired = []
    timers = {n: clock.after(n, lambda n=n: fired.append(n)) for n in (9, 3, 7, 1, 8, 2, 6, 4, 5)}
    for n in (1, 2, 4, 6, 8, 5):
        clock.cancel(timers[n])
    clock.advance_to(110)
    assert fired == [3, 7, 9]


def test_cancelled_timers_are_swept_once_they_are_more_than_half(clock):
    for _ in range(2):
        timers = [clock.after(n, list) for n in range(1, 5)]
        for timer in timers[:2] * 2:
            clock.cancel(timer)
        assert clock.next_due == 101
        clock.cancel(timers[2])
        assert clock.next_due == 104
        clock.cancel(timers[3])
        assert clock.next_due is None


def test_timers_whose_time_has_passed_do_not_count_toward_a_sweep(clock):
    timers = [clock.after(n, list) for n in range(1, 7)]
    clock.cancel(timers[0])
    clock.advance_to(102)
    for timer in timers[:4]:
        clock.cancel(timer)
    assert clock.next_due == 103
    clock.cancel(timers[4])
    assert clock.next_due == 106
