import pytest
from browsing import expect_plots, expect_table, share
from helpers import groups, linear, run
from playwright.sync_api import expect
from servers import Server

from oddsmith.app.gallery import EXAMPLES, FOLDER

DROP = """text => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "study.csv"));
    document.querySelector(".drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""
PASTE = """(field, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    field.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
}"""


def test_from_a_dropped_file_to_a_link_that_outlives_the_server(visit, tmp_path):
    data, model = (FOLDER / "orthodont.csv").read_bytes(), linear("age12 age14", "sex", "age8")
    text = "Female < Male & age12 < age14\nFemale = Male"
    with Server(tmp_path) as server:
        page = visit(server.url)
        page.evaluate(DROP, data.decode())
        expect(page.locator("#results")).to_contain_text("Choose an outcome")
        page.evaluate("window.neverReloaded = true")
        for name, role in {"age12": "outcome", "age14": "outcome", "sex": "factor", "age8": "covariate"}.items():
            page.get_by_label(name).select_option(role)
        expect(page.locator("#exploration")).to_contain_text("sex × outcome")
        page.get_by_label("Hypotheses", exact=True).press_sequentially(text)
        expect_table(page, run(model, text, data))
        expect(page.locator("#echo")).to_contain_text("(Male:age12 + Male:age14)/2")
        expect_plots(page)
        assert page.evaluate("window.neverReloaded")
        link = share(page)

        server.restart()
        reader = visit(link)
        expect_table(reader, run(model, text, data))
        expect_plots(reader)
        reader.get_by_role("button", name="Try other hypotheses").click()
        reader.locator("#hypotheses").fill("age8 > 0")
        expect_table(reader, run(model, "age8 > 0", data))
        expect_table(visit(share(reader)), run(model, "age8 > 0", data))
        expect_table(visit(link), run(model, text, data))


@pytest.fixture
def plants(visit, server):
    page = visit(server.url)
    page.locator("input[type=file]").set_input_files(FOLDER / "plant_growth.csv")
    expect(page.locator(".chip")).to_have_count(3)
    return page


def plant_result(text, **options):
    return run(linear("weight", "group"), text, (FOLDER / "plant_growth.csv").read_bytes(), **options)


def test_chips_and_presets_write_hypotheses(plants):
    plants.locator(".chip", has_text="trt2").click()
    plants.keyboard.type(">")
    plants.locator(".chip", has_text="ctrl").click()
    plants.get_by_role("button", name="all equal").click()
    expect(plants.locator("#hypotheses")).to_have_value("trt2 > ctrl \nctrl = trt1 = trt2")
    expect_table(plants, plant_result("trt2 > ctrl; ctrl = trt1 = trt2"))


def test_a_mistake_is_marked_in_place_and_the_text_is_kept(plants):
    text = "\n# 😀 first\nctrl < trt3 & ctrl > 0"
    plants.locator("#hypotheses").fill(text)
    for _ in range(2):
        expect(plants.locator("#marks mark")).to_have_text("trt3")
        expect(plants.locator("#echo")).to_contain_text("Did you mean")
        expect(plants.locator("#hypotheses")).to_have_value(text)
        plants.reload()
    plants.get_by_role("button", name="Share").click()
    expect(plants.locator("#shared")).to_contain_text("Nothing was shared")


def test_a_reload_keeps_edits_that_never_reached_the_server(plants):
    plants.route("**/live", lambda route: route.abort())
    plants.locator("#hypotheses").fill("ctrl < trt2")
    expect(plants.locator("#trouble")).to_contain_text("cannot be reached")
    plants.unroute("**/live")
    plants.reload()
    expect_table(plants, plant_result("ctrl < trt2"))
    expect(plants.locator("#hypotheses")).to_have_value("ctrl < trt2")


def test_options_change_the_result_and_survive_a_reload(plants):
    text = "Up := ctrl < trt2; ctrl = trt2"
    plants.locator("#hypotheses").fill(text)
    plants.get_by_text("Prior and options").click()
    plants.get_by_role("radio", name="Approximate").check()
    plants.get_by_label("Fraction, as in bain").fill("2")
    plants.get_by_label("Credible interval, %").fill("80")
    plants.get_by_label("In case all are wrong").select_option("unconstrained")
    plants.get_by_label("Up", exact=True).fill("0,25")
    plants.get_by_label("Also estimate under").select_option("Up")
    for _ in range(2):
        expect_table(
            plants,
            plant_result(text, method="approximate", fraction=2, fail_safe="unconstrained", prior_weights={"Up": 0.25}),
        )
        expect(plants.locator("#estimates")).to_contain_text("If Up is true")
        expect(plants.locator("#estimates")).to_contain_text("80% credible interval")
        plants.reload()
    plants.locator("#hypotheses").fill("ctrl > trt1")
    expect_table(plants, plant_result("ctrl > trt1", method="approximate", fraction=2, fail_safe="unconstrained"))


def test_typed_statistics_and_the_offer_of_unequal_variances(visit, server):
    page, model = visit(server.url), groups([1, 2, 2.5, 3], 20, [1, 1, 3, 1])
    page.get_by_role("button", name="Type summary statistics").click()
    page.get_by_label("Group name").first.evaluate(
        PASTE, "name\tn\tM\tSD\na\t20\t1\t1\nb\t20\t2\t1\nc\t20\t2,5\t3\nd\t20\t3\t1\n"
    )
    page.locator("#hypotheses").fill("a = b < c")
    expect_table(page, run(model, "a = b < c"))
    page.get_by_role("button", name="Allow unequal variances").click()
    expect_table(page, run({**model, "unequal_variances": True}, "a = b < c"))


def test_a_pasted_table_of_repeated_measures(visit, server):
    page = visit(server.url)
    page.get_by_role("button", name="Paste a table").click()
    page.locator("[name=table]").fill("n, mean pre, sd pre, mean post, sd post, r\n25, 4, 1, 4.4, 1.2, 0.6")
    page.locator("#hypotheses").fill("pre = post")
    group = {"name": [], "n": 25, "mean": [4, 4.4], "sd": [1, 1.2], "correlations": 0.6}
    expect_table(
        page, run({"kind": "summary", "factors": [], "outcomes": ["pre", "post"], "groups": [group]}, "pre = post")
    )


def test_pasted_estimates(visit, server):
    page = visit(server.url)
    page.get_by_role("button", name="Paste estimates").click()
    for name, text in {
        "values": "u 0.4\nv 0.1",
        "covariance": "0.02\n0.005 0.03",
        "cases": "120",
        "hypotheses": "u > v = 0",
    }.items():
        page.locator(f"[name={name}]").fill(text)
    model = {
        "kind": "estimates",
        "names": ["u", "v"],
        "values": [0.4, 0.1],
        "covariance": [[0.02, 0.005], [0.005, 0.03]],
        "n": 120,
    }
    expect_table(page, run(model, "u > v = 0"))
    expect_plots(page)


@pytest.mark.parametrize("name", [name for name, each in EXAMPLES.items() if each.shelf])
def test_each_example_runs(visit, server, name):
    page = visit(server.url)
    page.get_by_role("button", name=EXAMPLES[name].title).click()
    expect(page.locator("#sentence")).to_contain_text("as likely under")
    expect(page.locator("#example")).to_contain_text(EXAMPLES[name].reading)
    if EXAMPLES[name].kind == "studies_t":
        expect_plots(page, "forest cumulative")
    elif EXAMPLES[name].shows_what_if:
        expect_plots(page, "what-if-n")
    elif EXAMPLES[name].kind in ("paired", "two_groups"):
        expect_plots(page, "prior posterior robustness map trajectory")
    elif EXAMPLES[name].fields.get("about") in ("proportions", "rows", "variances"):
        expect_plots(page, "parameters contrasts probabilities densities")
    else:
        expect_plots(page)


def test_raw_slopes_come_with_the_offer_to_standardize(visit, server):
    page = visit(server.url)
    page.get_by_role("button", name="Swiss fertility").click()
    page.get_by_label("Standardize slopes").uncheck()
    page.get_by_role("button", name="Standardize", exact=True).click()
    expect(page.locator("#setting")).to_contain_text("standardized slopes")
    expect(page.get_by_label("Standardize slopes")).to_be_checked()


def test_a_file_that_cannot_be_read_gets_a_message(visit, server):
    page = visit(server.url)
    page.evaluate(DROP, "only,names\n")
    expect(page.get_by_role("alert")).to_contain_text("no data under it")


def test_the_api_reference_renders(visit, server):
    expect(visit(server.url + "/docs").get_by_text("Run an analysis and store it at a link")).to_be_visible()
