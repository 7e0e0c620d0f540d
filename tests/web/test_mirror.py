import numpy as np

from sigsift.web.mirror import Mirror


def apply(held, reply):
    for name, values in reply["changed"].items():
        if reply["at"] is None:
            held[name] = values
        else:
            held[name][reply["at"]] = values
    return reply["mark"]


def test_pages_that_ask_at_different_times_each_end_with_the_true_arrays():
    rng, mirror = np.random.default_rng(0), Mirror(200)
    arrays = {"label": np.zeros(200, np.int16), "aside": np.zeros(200, bool)}
    pages, marks = [{}, {}, {}], [None] * 3
    for _ in range(300):
        arrays[rng.choice(list(arrays))][rng.integers(200, size=rng.choice([0, 1, 3, 150]))] = rng.integers(3)
        page = rng.choice(3, p=[0.7, 0.25, 0.05])
        reply = mirror.changes(arrays, marks[page])
        if rng.random() < 0.8:  # the other replies are lost
            marks[page] = apply(pages[page], reply)
            np.testing.assert_equal(pages[page], arrays)


def test_only_the_changed_items_of_the_changed_arrays_are_sent():
    mirror, arrays = Mirror(100), {"label": np.zeros(100, int), "cluster": np.arange(100)}
    mark = mirror.changes(arrays, None)["mark"]
    arrays["label"][7] = 3
    reply = mirror.changes(arrays, mark)
    np.testing.assert_equal((reply["at"], reply["changed"]), ([7], {"label": [3]}))
    assert mirror.changes(arrays, reply["mark"])["changed"] == {}


def test_a_mark_from_before_a_restart_gets_everything():
    arrays = {"label": np.arange(100)}
    reply = Mirror(100).changes(arrays, Mirror(100).changes(arrays, None)["mark"])
    np.testing.assert_equal((reply["at"], reply["changed"]), (None, arrays))
