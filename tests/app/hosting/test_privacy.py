import json
import re
import subprocess
import sys

import psutil
import pytest
from calls import FORM, PLANTS, QUICK, SPEC, analyse, bearer, message, shared, upload, workspace
from servers import Server, eventually

MARKED = PLANTS.replace(b"ctrl", b"confidential").replace(b"4.17", b"4.1739")
MARKED_FORM = {**FORM, "hypotheses": "trt1 < confidential"}


@pytest.fixture
def owner(server):
    return server.other_client()


def test_a_browser_sees_and_deletes_its_own_and_a_reader_nothing(server, owner):
    address, reader = workspace(owner), server.other_client()
    link = shared(owner, address)
    owner.post(f"{address}/live", data=FORM)
    deletions = re.findall(r'hx-post="([^"]+/delete)"', listing := owner.get("/mine").text)
    assert link in listing and address in listing and len(deletions) == 2
    assert "set-cookie" not in reader.get(link).headers and "Nothing yet" in reader.get("/mine").text
    for path in (
        "",
        "/data",
        "/data/levels?column=group",
        "/plots/points.svg",
        "/look-alike.csv",
        "/sensitivity",
        ".docx",
        ".zip?rows=true",
        "/cross-check",
        "/run",
    ):
        assert (owner.get(address + path).status_code, reader.get(address + path).status_code) == (200, 403)
    for path in [
        *deletions,
        *(address + own for own in ("/save", "/live", "/share", "/data", "/as/anova", "/run", "/cancel")),
    ]:
        assert reader.post(path, data={"hypotheses": "vandal"}).status_code == 403
    assert "vandal" not in owner.get(address).text
    tried = reader.post(f"{link}/try").headers["location"]
    reader.post(f"{tried}/live", data=FORM)
    for path in (
        f"{link}/plots/points.svg",
        f"{tried}/plots/points.svg",
        f"{tried}/plots/residuals.svg",
        f"{tried}/data",
    ):
        assert reader.get(path).status_code == 404
    assert reader.get(f"{link}/plots/parameters.svg").status_code == 200
    assert [owner.post(path).status_code for path in deletions] == [303, 303]
    assert {reader.get(path).status_code for path in (link, f"{link}.json", f"{link}/plots/parameters.svg", tried)} == {
        404
    }
    assert owner.get(address).status_code == 404 and "Nothing yet" in owner.get("/mine").text


def test_a_program_does_the_same_with_its_secret(client):
    dataset, stranger = upload(client), bearer(analyse(client, QUICK))
    spec, mine = {**SPEC, "dataset": dataset["id"]}, bearer(dataset)
    made = analyse(client, spec, headers=mine)
    listing = client.get("/api/mine", headers=mine).json()
    assert [(each["label"], each["expires"]) for each in listing["datasets"]] == [("secret-name.csv", None)]
    assert [(each["label"], each["url"]) for each in listing["analyses"]] == [(SPEC["hypotheses"], made["url"])]
    for path in (f"/api/datasets/{dataset['id']}", f"/api/analyses/{made['id']}"):
        assert client.get(made["url"]).status_code == 200
        attempts = [{}, {"Authorization": "Bearer weak"}, stranger, mine, mine]
        assert [client.delete(path, headers=own).status_code for own in attempts] == [401, 401, 403, 204, 404]
    assert "been deleted" in message(client.post("/api/analyses", json=spec), 422)


def test_a_key_takes_the_work_to_another_browser(server, owner):
    first, other = workspace(owner), server.other_client()
    second = workspace(other)
    assert other.post("/mine/key", data={"secret": "x" * 32}).status_code == 422
    assert other.post("/mine/key", data={"secret": owner.cookies["oddsmith"]}).status_code == 303
    assert {each.get(path).status_code for each in (owner, other) for path in (first, second)} == {200}


def test_a_result_can_still_be_tried_once_its_registration_is_deleted(client):
    registered = analyse(client, {**SPEC, "freeze": {"levels": {"group": ["ctrl", "trt1", "trt2"]}}})
    made = analyse(client, {**SPEC, "dataset": upload(client)["id"], "registration": registered["id"]})
    client.delete(f"/api/analyses/{registered['id']}", headers=bearer(registered))
    assert "as likely" in client.post(client.post(made["url"] + "/try").headers["location"] + "/live", data=FORM).text


def test_deleting_leaves_no_byte_behind_and_the_log_never_had_one(tmp_path):
    def stored():
        return b"".join(path.read_bytes() for path in (tmp_path / "data").iterdir())

    with Server(tmp_path, log_requests=True) as server:
        client = server.client
        address = workspace(client, MARKED + MARKED.partition(b"\n")[2] * 300)
        assert "as likely" in client.post(f"{address}/live", data=MARKED_FORM).text
        client.post(f"{address}/live", data={**FORM, "hypotheses": "confidential <"})
        link = shared(client, address, MARKED_FORM)
        client.get(f"{link}/plots/parameters.svg").raise_for_status()
        client.get(f"{link}/confidential")
        assert all(word in stored() for word in (b"confidential", b"4.1739", b"secret-name"))
        deletions = re.findall(r'hx-post="([^"]+/delete)"', client.get("/mine").text)
        assert [client.post(path).status_code for path in deletions] == [303, 303]
        assert not any(word in stored() for word in (b"confidential", b"4.1739", b"secret-name"))
        secrets = [
            "confidential",
            "secret-name",
            client.cookies["oddsmith"],
            *re.findall(r"[\w-]{22}", address + "".join(deletions)),
        ]
    lines = [json.loads(line) for line in server.log.splitlines()[2:] if not line.startswith("Open ")]
    assert {"method": "POST", "route": "/w/{key}/live", "status": 200}.items() <= next(
        line for line in lines if line.get("route", "") == "/w/{key}/live"
    ).items()
    assert not any(word in json.dumps(lines) for word in [*secrets, "127.0.0.1"])


def test_a_logged_error_has_its_place_but_not_its_message():
    code = "from oddsmith.app import logs; import logging, warnings; logs.configure(); word = 'confid' + 'ential'\n"
    code += "try: int(word)\nexcept ValueError as error: logs.fault('job failed', error)\n"
    code += "logging.getLogger('library').error(word); warnings.warn(word)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stderr
    first, *others = map(json.loads, printed.splitlines())
    assert (first["event"], first["error"], first["frames"], len(others)) == (
        "job failed",
        "ValueError",
        ["<string>:2"],
        2,
    )
    assert "confidential" not in printed


def test_uploads_expire_by_default_only_for_those_who_come_from_elsewhere(client):
    assert "stays on this computer until you delete it" in client.get("/").text and not upload(client)["expires"]
    for remote in ({"Host": "192.0.2.1:8000"}, {"X-Forwarded-For": "192.0.2.7"}):
        assert "deleted from this server after 30 days" in client.get("/", headers=remote).text
        assert upload(client, headers=remote)["expires"].endswith("Z")


def test_an_expired_upload_is_gone_and_its_result_stays(tmp_path):
    with Server(tmp_path, upload_days=4 / 86_400) as server:
        client = server.client
        link = shared(client, address := workspace(client, MARKED), MARKED_FORM)
        assert "will be deleted on" in client.get(address).text
        eventually(lambda: not any(b"4.1739" in path.read_bytes() for path in (tmp_path / "data").iterdir()))
        assert "expired" in client.get(address).text and "as likely" in client.get(link).text


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("[::1]:8000", 200),
        ("192.0.2.1", 200),
        ("evil.example", 400),
        ("localhost.evil.example", 400),
        ("", 400),
        ("[", 400),
    ],
)
def test_the_host_is_checked(client, host, status):
    assert client.get("/", headers={"Host": host}).status_code == status


def test_the_server_listens_on_loopback(server):
    listening = [each for each in psutil.Process(server.process.pid).net_connections() if each.status == "LISTEN"]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("headers", "is_taken"),
    [
        ({"Sec-Fetch-Site": "same-origin", "Origin": "null"}, True),
        ({"Origin": "http://192.0.2.1:8000", "Host": "192.0.2.1:8000"}, True),
        ({"Sec-Fetch-Site": "cross-site"}, False),
        ({"Sec-Fetch-Site": "same-site"}, False),
        ({"Origin": "https://evil.example"}, False),
        ({"Origin": "http://127.0.0.1:1"}, False),
        ({"Origin": "null"}, False),
    ],
)
def test_writes_from_other_sites_are_refused(client, headers, is_taken):
    assert client.post("/new/summary", headers=headers).status_code == (303 if is_taken else 403)
    assert client.post("/api/datasets", content=PLANTS, headers=headers).status_code == (201 if is_taken else 403)


def test_headers_keep_pages_private_and_let_browsers_keep_what_cannot_change(owner):
    link = shared(owner, address := workspace(owner))
    for path in ("/", address, link, "/nothing", "/api/analyses/none"):
        headers = owner.get(path).headers
        assert (headers["referrer-policy"], headers["x-robots-tag"]) == ("no-referrer", "noindex, nofollow")
        assert "default-src 'self'" in headers["content-security-policy"] and "unsafe" not in str(headers)
    assert "HttpOnly; SameSite=Lax" in owner.get("/").headers["set-cookie"]
    assert owner.get(address).headers["cache-control"] == "no-store"
    page = owner.get(link)
    assert owner.get(link, headers={"If-None-Match": page.headers["etag"]}).status_code == 304
    for path in re.findall(r'(?:src|href)="([^"]+\.(?:css|js|svg)\?[^"]+)"', page.text):
        assert "immutable" in owner.get(path.replace("&amp;", "&")).headers["cache-control"]
