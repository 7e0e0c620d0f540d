import threading

import numpy as np
import pytest

from tests.browser.driving import App
from tests.teams import texts
from tests.web.clients import client_for
from tests.web.crowd import Labeller, at_once, saved_by, sent_by


def test_people_who_label_at_once_lose_nothing_and_keep_their_names(pictures):
    with App(pictures.stored.root) as app:
        crowd = [Labeller(app.port, pictures.stored, index, 20) for index in range(8)]
        at_once(labeller.work(rate=50) for labeller in crowd)
    assert [saved_by(pictures.stored, each) for each in crowd] == [sent_by(each) for each in crowd]


def test_actions_made_under_another_name_are_not_saved_under_this_one(workspace, pictures):
    action = {"op": "label", "items": [0], "name": "x", "group": False, "key": "1"}
    with client_for(workspace, pictures, "bo") as client:
        assert "made as ada" in client.post("act", json={"author": "ada", "actions": [action]}).text
    assert pictures.history().empty


def test_a_failed_commit_is_acknowledged_to_none_of_those_who_shared_it(pictures):
    ledger, failures = pictures.stored.ledger, []

    def write(number):
        pictures.editor.label(np.array([number]), "x")
        if number == 2:
            raise OSError

    def send(number):
        with pytest.raises(OSError):
            ledger.together(lambda: write(number))
        failures.append(number)

    threads = [threading.Thread(target=send, args=[number]) for number in range(3)]
    with ledger._turn:  # as while another commit is under way
        for count, thread in enumerate(threads, 1):
            thread.start()
            while len(ledger._waiting) < count:
                thread.join(0.01)
    for thread in threads:
        thread.join()
    assert (sorted(failures), set(texts(pictures.stored))) == ([0, 1, 2], {None})
