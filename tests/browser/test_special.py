"""Hypotheses on other things than means, in the page."""

import pytest
from browsing import expect_plots, expect_table, share
from helpers import contingency, example, proportions, run
from playwright.sync_api import expect

from oddsmith.app.gallery import FOLDER

BY_TENSION = {"outcome": "breaks", "factors": ["tension"]}
BY_SEX = {"outcome": "survived", "factors": ["sex"]}


@pytest.mark.parametrize(
    ("file", "about", "text", "model"),
    [
        ("titanic", None, "female > male", {"kind": "proportions", **BY_SEX}),
        (
            "titanic",
            "the odds of an answer (logistic)",
            "female > male",
            {"kind": "regression", "family": "logistic", **BY_SEX},
        ),
        ("titanic", "log odds ratios", "male_vs_female = 0", {"kind": "table", "about": "log_odds", **BY_SEX}),
        ("warpbreaks", "variances", "low > high", {"kind": "variances", **BY_TENSION}),
        (
            "warpbreaks",
            "rates of counts (Poisson)",
            "low > high",
            {"kind": "regression", "family": "poisson", **BY_TENSION},
        ),
        (
            "housing",
            "ordered answers (ordinal)",
            "low = high",
            {"kind": "regression", "family": "ordinal", "outcome": "satisfaction", "factors": ["influence"]},
        ),
        (
            "sleep",
            "correlations",
            "drug1:drug2 > 0.5",
            {"kind": "correlations", "variables": ["drug1", "drug2"], "factors": []},
        ),
    ],
)
def test_from_the_columns_to_a_link_that_others_can_build_on(visit, server, file, about, text, model):
    page = visit(server.url)
    page.locator("input[type=file]").set_input_files(FOLDER / f"{file}.csv")
    for name in model.get("variables") or [model["outcome"]]:
        page.locator(f"[name=role-{name}]").select_option("outcome")
    for name in model["factors"]:
        page.locator(f"[name=role-{name}]").select_option("factor")
    if about:
        page.get_by_label("Predictions about").select_option(label=about)
    page.locator("#hypotheses").fill(text)
    expected = run(model, text, example(file))
    expect_table(page, expected)
    reader = visit(share(page))
    expect_plots(reader, "parameters contrasts densities")
    reader.get_by_role("button", name="Try other hypotheses").click()
    expect_table(reader, expected)


CHOOSE_AS_THE_REPLY_ARRIVES = """(list) => list.form.addEventListener("htmx:after:request", () => {
    list.value = "logistic";
    list.dispatchEvent(new Event("input", {bubbles: true}));
}, {once: true})"""


def test_a_reply_does_not_undo_a_later_choice(visit, server):
    page = visit(server.url)
    page.locator("input[type=file]").set_input_files(FOLDER / "titanic.csv")
    page.locator("[name=role-survived]").select_option("outcome")
    expect(page.locator("#setting")).to_contain_text("chances that")
    page.get_by_label("Predictions about").evaluate(CHOOSE_AS_THE_REPLY_ARRIVES)
    page.locator("[name=role-sex]").select_option("factor")
    expect(page.locator("#setting")).to_contain_text("log odds that")
    expect(page.get_by_label("Predictions about")).to_have_value("logistic")


def test_the_success_can_be_chosen(visit, server):
    page = visit(server.url)
    page.get_by_role("button", name="Who survived").click()
    expect(page.locator("#setting")).to_contain_text("chances that “survived” is “yes”")
    page.get_by_label("That answer").select_option("no")
    expect(page.locator("#setting")).to_contain_text("chances that “survived” is “no”")
    expect(page.get_by_label("That answer")).to_have_value("no")


def test_typed_counts(visit, server):
    page = visit(server.url)
    page.get_by_role("button", name="Type counts").click()
    page.locator("[name=table]").fill("group, successes, n\na, 0, 40\nb, 50, 41")
    expect(page.locator("#results")).to_contain_text("50 successes in only 41 trials")
    page.locator("[name=table]").fill("group, successes, n\na, 0, 40\nb, 5, 41")
    page.get_by_role("button", name="rising").click()
    page.get_by_text("Beta prior").click()
    page.get_by_label("imagined failures").fill("4")
    expect_table(page, run(proportions((0, 40), (5, 41), b=4), "a < b"))
    page.locator("#hypotheses").fill("")
    page.locator("[name=table]").fill("\tx\ty\tz\na\t12\t7\t3\nb\t8\t9\t6")
    page.get_by_role("button", name="independent").click()
    expect_table(page, run(contingency([[12, 7, 3], [8, 9, 6]]), "a:x = b:x & a:y = b:y"))
    expect(page.locator("#independence")).to_be_visible()
