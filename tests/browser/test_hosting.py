"""Behind a reverse proxy, under a path prefix, over plain HTTP, and under a name that is not localhost."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browsing import expect_plots, share
from playwright.sync_api import expect
from servers import Server

from oddsmith.app.gallery import FOLDER


class Proxy(BaseHTTPRequestHandler):
    """Like nginx by default, it takes the prefix off and sends its own Host."""

    def forward(self):
        if not self.path.startswith("/stats"):
            self.server.strays.append(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
        with self.server.behind.other_client() as client:
            reply = client.request(self.command, self.path.removeprefix("/stats") or "/", content=body, headers=headers)
        with suppress(ConnectionError):
            self.send_response_only(reply.status_code)
            for name, value in reply.headers.multi_items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.content)

    do_GET = do_POST = forward  # noqa: N815


@pytest.fixture
def site(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        address = f"http://lab.test:{proxy.server_port}/stats"
        with Server(tmp_path, public_url=address) as proxy.behind:
            proxy.strays = []
            threading.Thread(target=proxy.serve_forever, daemon=True).start()
            yield address, proxy.behind
            proxy.shutdown()
    assert not proxy.strays


def test_from_upload_to_deletion(visit, site):
    address, server = site
    page = visit(address)
    expect(page.locator("#kept")).to_contain_text("deleted from this server after 30 days")
    page.locator("input[type=file]").set_input_files(FOLDER / "plant_growth.csv")
    page.locator("#hypotheses").fill("trt1 < ctrl < trt2")
    expect_plots(page)
    link = share(page)
    assert link.startswith(f"{address}/r/")
    expect(visit(page.url).get_by_role("alert")).to_contain_text("only in the browser that made it")

    reader = visit(link)
    expect_plots(reader)
    reader.get_by_role("button", name="Try other hypotheses").click()
    expect(reader.locator("#sentence")).to_be_visible()
    reader.goto(f"{address}/docs")
    expect(reader.locator("#reference")).to_contain_text("/api/analyses")

    page.get_by_role("link", name="See and prepare").click()
    page.get_by_role("link", name="My work").click()
    page.on("dialog", lambda dialog: dialog.accept())
    for section in ("#analyses", "#datasets"):
        page.locator(section).get_by_role("button", name="Delete").click()
        expect(page.locator(section)).to_have_count(0)
    assert reader.goto(link).status == 404

    made = server.client.post("/stats/api/analyses", json={"model": {"kind": "t_test", "t": 1, "n": [9]}}).json()
    assert made["url"] == f"/stats/r/{made['id']}" and server.client.get(made["url"]).status_code == 200
