from calls import QUICK, analyse, bearer, message, stored
from kinds import KINDS


def test_a_page_gathers_results_of_every_kind_and_loses_those_that_are_deleted(client):
    made = [stored(client, kind) for kind in KINDS] + [
        analyse(client, {**QUICK, "title": "<b>Last</b>", "notes": "Mine"})
    ]
    given = {"title": "<i>All</i>", "notes": "=2+3", "results": [each["url"] for each in made] + [made[0]["id"]]}
    gathered = client.post("/api/collections", json=given).json()
    page = client.get(gathered["url"]).text
    assert page.count('class="paragraph"') == len(made) and all(f'href="{each["url"]}"' in page for each in made)
    assert "<b>Last" not in page and "<i>All" not in page and 'content="&lt;i&gt;All&lt;/i&gt;"' in page

    assert client.delete(f"/api/analyses/{made[-1]['id']}", headers=bearer(gathered)).status_code == 403
    client.delete(f"/api/analyses/{made[-1]['id']}", headers=bearer(made[-1]))
    page = client.get(gathered["url"]).text
    assert "has deleted this result" in page and "Last" not in page
    assert [each["id"] for each in client.get(gathered["url"] + ".json").json()["results"]] == [
        each["id"] for each in made[:-1]
    ]
    attempts = [
        client.delete(f"/api/collections/{gathered['id']}", headers=bearer(each)) for each in (made[0], gathered)
    ]
    assert [each.status_code for each in attempts] == [403, 204]
    assert (client.get(gathered["url"]).status_code, client.get(made[0]["url"]).status_code) == (404, 200)


def test_only_results_of_this_server_can_be_gathered(client):
    reply = client.post("/api/collections", json={"results": ["https://example.org/r/" + "x" * 22]})
    assert "not the link of a result on this server" in message(reply, 422)
