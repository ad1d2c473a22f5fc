from pinecall_gateway.core.base.clock import Clock


def test_timers_fire_at_their_own_time_and_ties_in_the_order_set():
    clock, fired = Clock(100), []
    for name, seconds in [("c", 5), ("a", 2), ("b", 2), ("overdue", -3), ("later", 7.5)]:
        clock.after(seconds, lambda name=name: fired.append((name, clock.now)))
    clock.advance_to(107)
    assert fired == [("overdue", 100), ("a", 102), ("b", 102), ("c", 105)]
    assert (clock.now, clock.next_due) == (107, 107.5)


def test_a_timer_set_on_the_way_fires_on_the_way():
    clock, fired = Clock(0), []
    clock.after(1, lambda: clock.after(2, lambda: fired.append(clock.now)))
    clock.advance_to(3)
    assert (fired, clock.next_due) == ([3], None)


def test_time_never_goes_back():
    clock = Clock(100)
    clock.advance_to(50)
    assert clock.now == 100


def test_a_cancelled_timer_does_not_fire():
    clock, fired = Clock(0), []
    timers = [clock.after(n, lambda n=n: fired.append(n)) for n in (3, 1, 2)]
    clock.cancel(timers[1])
    clock.advance_to(3)
    assert fired == [2, 3]


def test_cancelled_timers_are_swept_once_they_are_the_majority():
    clock = Clock(0)
    fired, passed_over, *timers = [clock.after(n, list) for n in range(1, 11)]
    clock.cancel(passed_over)
    clock.advance_to(2)
    due = []
    for timer in [fired, timers[0], *timers]:
        clock.cancel(timer)
        due.append(clock.next_due)
    assert due == [3, 3, 3, 3, 3, 3, 8, 8, 10, None]


def test_small_steps_add_up_exactly(gateway):
    clock, fired = gateway.shared.clock, []
    end = clock.now + 30

    def tick():
        fired.append(clock.now)
        clock.after(0.1, tick)

    clock.after(0.1, tick)
    for _ in range(300):
        gateway.advance(0.1)
    assert (len(fired), fired[-1], gateway.now) == (300, end, end)


def test_time_is_kept_to_the_microsecond():
    assert Clock(0.1234567).now == 0.123457
