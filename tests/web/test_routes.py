import json

import pytest

from tests.pictures import labels_by_file
from tests.web.clients import HOME, client_for


@pytest.fixture
def client(workspace, pictures):
    with client_for(workspace, pictures) as client:
        yield client


def header(reply):
    return json.loads(reply.content[8 : 8 + int.from_bytes(reply.content[:8], "little")])


def naming(key, name, items):
    return {"key": key, "op": "label", "name": name, "group": False, "items": items}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example:8501"},
        {"Host": "localhost@rebound.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"},
    ],
)
def test_another_sites_request_is_refused_and_changes_nothing(client, pictures, headers):
    assert client.post("act", json={"actions": [naming("k", "x", [0])]}, headers=headers).status_code == 403
    assert client.get(f"{HOME}/sift/assets/api.js", headers=headers).status_code == 403
    assert labels_by_file(pictures) == {}


def test_a_resent_action_is_applied_once(client, pictures):
    actions = [naming("1", "a", [0]), naming("2", "b", [0]), {"key": "3", "op": "undo"}]
    for _ in range(2):
        assert client.post("act", json={"actions": actions}, headers={"Origin": HOME}).status_code == 200
    assert list(labels_by_file(pictures).values()) == ["a"]


def test_a_refused_action_does_not_stop_the_next(client, pictures):
    actions = [naming("1", "a", [99]), {"key": "2", "op": "nonsense"}, naming("3", "b", "Aw==")]
    results = header(client.post("act", json={"actions": actions}))
    assert ["error" in result for result in results] == [True, True, False]
    assert list(labels_by_file(pictures).values()) == ["b", "b"]


def test_only_listed_assets_are_served(client):
    assert client.get(f"{HOME}/sift/assets/api.js").status_code == 200
    assert client.get(f"{HOME}/sift/assets/..%2Fapp.py").status_code == 404


def test_an_unchanged_asset_is_not_sent_again(client):
    tag = client.get(f"{HOME}/sift/assets/api.js").headers["etag"]
    assert client.get(f"{HOME}/sift/assets/api.js", headers={"If-None-Match": tag}).status_code == 304
