"""t tests, correlations and ANOVA in the page."""

import pytest
from browsing import expect_plots, expect_table, share
from helpers import correlation, example, linear, run, t_test
from playwright.sync_api import expect

from oddsmith.app.formatting import from_log
from oddsmith.app.gallery import FOLDER

PLOTS = "prior posterior probabilities robustness map"
NULL = "Null := delta = 0"


@pytest.fixture
def children(visit, server):
    page = visit(server.url)
    page.locator("input[type=file]").set_input_files(FOLDER / "orthodont.csv")
    for name, role in {"age8": "outcome", "age14": "outcome", "sex": "factor"}.items():
        page.get_by_label(name).select_option(role)
    page.locator("#hypotheses").fill("Female < Male")
    expect(page.locator("#evidence")).to_contain_text("Female < Male")
    return page


def test_from_two_groups_through_presets_and_priors_to_a_link(children, visit):
    page, data = children, example("orthodont")
    model = {"kind": "t_test", "outcomes": ["age8", "age14"], "factor": "sex"}
    page.get_by_role("button", name="Two-group t test").click()
    expect_table(page, run(model, NULL, data))
    expect(page.locator("#setting")).to_contain_text("in “Female” minus that in “Male”")
    page.get_by_label("The first group").select_option("Male")
    page.get_by_label("The second group").select_option("Female")
    page.get_by_role("button", name="null or positive").click()
    page.get_by_label("Prior on the effect size").select_option("wide")
    expect(page.locator("#prior-picture")).to_contain_text("Cauchy(0, 1), puts 57% on effects beyond ±0.8")
    page.get_by_label("Prior on the effect size").select_option("words")
    page.get_by_label("The effect's size").fill("0,8")
    page.get_by_role("button", name="age14").click()
    options = {"prior": {"family": "normal", "probability": 0.9, "within": 0.8}, "fail_safe": "none"}
    expected = run({**model, "levels": ["Male", "Female"]}, f"{NULL}; delta > 0", data, **options).others[0]
    expect_table(page, expected)
    plus = from_log(expected.test.log_bf_plus_0)
    expect(page.locator("#sentence")).to_contain_text(f"{plus} times as likely under Positive")
    expect(page.locator("#familiar tr", has_text="BF+0")).to_contain_text(plus)
    expect(page.locator("#sceptic")).to_contain_text(f"{plus} to 1 for Null against Positive")
    expect_plots(page, f"{PLOTS} trajectory")
    drawn = page.request.get(page.locator("#plot-robustness").evaluate("plot => plot.src")).text()
    assert f"As analysed: {plus}" in drawn and "for Positive" in drawn

    reader = visit(share(page))
    reader.get_by_role("link", name="age14").click()
    expect_table(reader, expected)
    expect_plots(reader, PLOTS)
    expect(reader.locator("#trajectory")).to_have_count(0)
    reader.get_by_role("button", name="Try other hypotheses").click()
    reader.get_by_role("button", name="age14").click()
    expect_table(reader, expected)

    page.get_by_role("button", name="Own hypotheses").click()
    expect(page.locator("#hypotheses")).to_have_value("Female < Male")


def test_each_analysis_starts_from_the_chosen_columns(children, visit):
    page, data = children, example("orthodont")
    page.get_by_role("button", name="ANOVA").click()
    effects = run(linear("age8 age14", "sex"), data=data, anova={}).anova.effects
    inclusion = [from_log(effect.log_bf) for effect in effects]
    expect(page.locator("#inclusion tbody td:nth-child(2)")).to_have_text(inclusion)
    reader = visit(share(page))
    reader.get_by_role("button", name="Try other hypotheses").click()
    reader.locator("#hypotheses").fill("age8 < age14")
    expect(reader.locator("#evidence")).to_be_visible()
    expect(reader.locator("#inclusion tbody td:nth-child(2)")).to_have_text(inclusion)

    page.get_by_role("button", name="Paired t test").click()
    expect_table(page, run({"kind": "t_test", "outcomes": ["age8"], "paired_with": ["age14"]}, NULL, data))
    page.get_by_role("button", name="One-sample t test").click()
    page.get_by_label("Test value").fill("22")
    expect_table(page, run({"kind": "t_test", "outcomes": ["age8"], "test_value": 22}, NULL, data))
    page.get_by_role("button", name="Correlation").click()
    page.get_by_label("age10").select_option("covariate")
    expect_table(
        page, run({"kind": "correlation", "variables": ["age8", "age14"], "controls": ["age10"]}, "rho = 0", data)
    )
    expect_plots(page, "prior posterior robustness trajectory")


def test_typed_statistics_with_an_informed_prior_and_extreme_odds(visit, server):
    page = visit(server.url)
    page.get_by_role("button", name="Type a t test").click()
    for name, value in {"t": "-0,9", "n1": "53", "n2": "57"}.items():
        page.locator(f"[name={name}]").fill(value)
    page.get_by_label("Prior on the effect size").select_option("own")
    page.locator("[name=family]").select_option("t")
    page.get_by_label("Location").fill("0.35")
    page.get_by_label("Scale").fill("0")
    expect(page.locator("#results")).to_contain_text("the prior's scale")
    page.get_by_label("Scale").fill("0.102")
    prior = {"family": "t", "location": 0.35, "scale": 0.102, "df": 3}
    expect_table(page, run(t_test(-0.9, 53, 57), NULL, prior=prior))
    page.get_by_text("Prior odds and options").click()
    page.get_by_label("Alternative", exact=True).fill("1e20")
    expect(page.locator("#sentence")).to_contain_text("from 1.00 × 10⁻²⁰ before the data to 9.23 × 10⁻²⁰ after")

    page = visit(server.url)
    page.get_by_role("button", name="Type a correlation").click()
    page.get_by_label("r", exact=True).fill(".33")
    page.get_by_label("n", exact=True).fill("72")
    expect_table(page, run(correlation(0.33, 72), "rho = 0"))
