"""By keyboard alone, on a phone, in the dark, and under axe-core, whose script `.ci/run` names in ODDSMITH_TEST_AXE."""

import os
from pathlib import Path

import pytest
from calls import stored
from playwright.sync_api import expect

from oddsmith.app.forms.menu import TYPED
from oddsmith.app.gallery import FOLDER

LOOKS = {
    "desktop, light": {},
    "phone, dark": {"viewport": {"width": 375, "height": 740}, "color_scheme": "dark"},
}
UNFOLD = "(all) => all.forEach((each) => { each.removeAttribute('name'); each.open = true; })"
RUN = "async () => (await axe.run()).violations.map((each) => `${each.id}: ${each.nodes[0].html}`)"


@pytest.fixture(scope="module")
def violations():
    source = Path(os.environ.get("ODDSMITH_TEST_AXE") or pytest.skip("ODDSMITH_TEST_AXE is not set")).read_text()

    def find(page):
        """With everything unfolded. A page that is wider than the screen counts too."""
        page.locator("details").evaluate_all(UNFOLD)
        expect(page.locator(".htmx-request")).to_have_count(0)
        page.evaluate(f"() => {{ {source} }}")
        is_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
        return [f"{page.title()}: {each}" for each in page.evaluate(RUN) + ["too wide"] * is_wide]

    return find


@pytest.mark.parametrize("look", LOOKS)
def test_axe_finds_nothing_in_the_workspaces(visit, server, violations, look):
    page = visit(server.url, **LOOKS[look])
    found = violations(page)
    for path in [
        "/examples/table4_2",
        "/examples/sleep",
        *(f"/new/{kind}" for kind in TYPED),
        "/examples/tooth_growth",
    ]:
        page.goto(server.url + page.request.post(server.url + path, max_redirects=0).headers["location"])
        page.wait_for_selector("#prior-check table" if "examples" in path else "#results > *")
        found += violations(page)
    page.locator("#hypotheses").fill("low < hgih")
    page.get_by_role("button", name="Share").click()
    expect(page.locator("#echo .problem, #shared .problem")).to_have_count(2)
    found += violations(page)
    page.goto(page.url + "/data")
    assert found + violations(page) == []


@pytest.mark.parametrize("look", LOOKS)
def test_axe_finds_nothing_in_the_other_pages(visit, server, violations, look):
    page, found = visit(server.url, **LOOKS[look]), []
    client = server.other_client(headers={"Authorization": f"Bearer {page.context.cookies()[0]['value']}"})
    links = [stored(client, kind)["url"] for kind in ("anova", "t tests", "table", "studies", "plan", "registration")]
    gathered = client.post("/api/collections", json={"results": links}).json()["url"]
    for path in [*links, gathered, "/mine", "/manual/tutorial", "/manual/hosting", "/manual/performance", "/nothing"]:
        page.goto(server.url + path)
        found += violations(page)
    page.goto(f"{server.url}/docs")
    page.wait_for_selector(".opblock")
    assert found + violations(page) == []


def test_from_a_file_to_a_link_by_keyboard_alone(visit, server):
    def tab_to(target):
        for _ in range(60):
            page.keyboard.press("Tab")
            if target.evaluate("(each) => each === document.activeElement"):
                return
        raise AssertionError("It cannot be reached")

    page = visit("about:blank")
    with page.expect_file_chooser() as choosing:  # well ahead: Playwright does not wait until Chromium listens
        page.goto(server.url)
        tab_to(page.locator("input[type=file]"))
        page.keyboard.press("Space")
    choosing.value.set_files(FOLDER / "tooth_growth.csv")
    for name, letter in [("len", "O"), ("supp", "F")]:
        tab_to(page.get_by_label(name).first)
        page.keyboard.press(letter)
    tab_to(page.locator("[data-insert=OJ]"))
    page.keyboard.press("Enter")
    page.keyboard.type("> VC")
    expect(page.locator("#sentence")).to_contain_text("OJ > VC")
    tab_to(page.get_by_role("button", name="Share"))
    page.keyboard.press("Enter")
    expect(page.locator("#address")).to_be_focused()


def test_a_phone_gets_plots_that_are_laid_out_for_it(visit, server):
    page = visit(server.url + stored(server.client, "groups")["url"], **LOOKS["phone, dark"])
    page.locator("#plot-parameters").scroll_into_view_if_needed()
    expect(page.locator("#plot-parameters")).to_have_js_property("naturalWidth", 384)
    assert page.locator("#evidence .scroll").evaluate("(each) => each.scrollWidth <= each.clientWidth")
