from concurrent.futures import ThreadPoolExecutor

from attnlab.classroom.votes import Room, Showing

FIRST, SECOND = ("order", 0), ("order", 1)


def asking():
    room = Room()
    room.show(Showing(FIRST, 3, revealed=False))
    return room


def test_each_of_a_crowd_counts_once():
    room = asking()
    with ThreadPoolExecutor(16) as pool:
        counted = list(pool.map(lambda tap: room.vote(FIRST, str(tap % 120), tap % 3), range(600)))
    assert sum(counted) == 120
    assert room.counts(FIRST, 3) == [40, 40, 40]


def test_a_late_or_impossible_vote_does_not_count():
    room = asking()
    assert room.vote(FIRST, "a", 0)
    assert not room.vote(FIRST, "b", 3)
    assert not room.vote(SECOND, "b", 0)
    for revealed in (True, False):  # the lecturer goes back, but the class has seen the answer
        room.show(Showing(FIRST, 3, revealed))
        assert not room.vote(FIRST, "b", 0)
    assert room.counts(FIRST, 3) == [1, 0, 0]
    room.start_afresh("order")
    assert room.vote(FIRST, "a", 1)
    assert room.counts(FIRST, 3) == [0, 1, 0]


def test_a_rehearsed_step_can_still_be_asked():
    room = asking()
    for revealed in (True, False):
        room.show(Showing(FIRST, 3, revealed))
    assert room.vote(FIRST, "a", 0)
