"""Combining, what-if curves, planning and registering in the page."""

import pandas as pd
import pytest
from browsing import expect_plots, expect_table, share
from helpers import example, groups, linear, run, t_test
from playwright.sync_api import expect

from oddsmith.app.gallery import FOLDER


def start(visit, server, group, button):
    page = visit(server.url)
    page.get_by_role("group", name=group).get_by_role("button", name=button).click()
    return page


def test_combining_a_table_and_a_link(visit, server):
    link = server.url + server.client.post("/api/analyses", json={"model": t_test(2.43, 99)}).json()["url"]
    page = start(visit, server, "Combine studies", "t test")
    page.locator("[name=table]").fill("study\tt\tn\n<b>A\t-0,15\t100")
    expect(page.locator("#results")).to_contain_text("at least two studies")
    page.locator("[name=table]").fill("study\tt\tn\n<b>A\t-0,15\t100\nB\t2,39\t150\nC\t2,42\t97")
    page.locator("[name=links]").fill(f"The last one {link}")
    page.get_by_label("Prior on the effect size").select_option("wide")
    page.get_by_label("Bem").check()
    page.get_by_label("One common effect").check()
    expect(page.locator("#studies thead")).to_contain_text("normal(0, 0.304)")
    expect(page.locator("#sentence")).to_contain_text("19.3 times as likely under Alternative")
    reader = visit(share(page))
    expect(reader.locator("#ways")).to_contain_text("Product: 0.153 for Alternative against Null")
    expect(reader.locator("#studies")).to_contain_text("<b>A")
    expect_plots(reader, "forest cumulative probabilities")
    reader.get_by_role("button", name="Try other hypotheses").click()
    reader.get_by_role("button", name="positive or negative", exact=True).click()
    expect(reader.locator("#studies")).to_contain_text("for Positive against Negative")
    expect(reader.locator("#studies")).to_contain_text("The last one")


def test_combining_studies_of_groups(visit, server):
    page = start(visit, server, "Combine studies", "Own hypotheses")
    page.locator("[name=table]").fill("study,group,n,mean,sd\nI,a,20,0,1\nI,b,20,.5,1\nII,a,20,1,1\nII,b,20,1.3,1")
    page.locator("#hypotheses").fill("a < b; a = b")
    both = {"kind": "studies", "studies": [{"model": groups(means)} for means in ([0, 0.5], [1, 1.3])]}
    expect_table(page, run(both, "a < b; a = b"))
    expect_plots(page, "forest cumulative")


def test_what_if_then_made_up_data_then_a_plan(visit, server):
    page = visit(server.url)
    page.get_by_role("button", name="Plant growth").click()
    page.get_by_text("What if the sample had been larger?").click()
    expect_plots(page, "what-if-n what-if-differences what-if-variance")
    page.get_by_label("Rows of made-up data").fill("90")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    made, given = (
        rows.groupby("group").weight for rows in (pd.read_csv(download.value.path()), example("plant_growth"))
    )
    assert [*made.size(), *made.std()] == pytest.approx([30, 30, 30, *given.std()])

    reader = visit(share(page))
    reader.get_by_role("button", name="Plan a study from this result").click()
    reader.get_by_label("Simulated studies").fill("500")
    reader.get_by_role("button", name="Run the simulation").click()
    expect(reader.locator("#sentence")).to_contain_text("for H1 (trt1 < ctrl < trt2) against H2")
    expect_plots(visit(share(reader)), "chances outlooks")


def test_a_plan_outlives_its_tab_and_can_be_cancelled(visit, server):
    page = start(visit, server, "Plan a study", "Own hypotheses")
    page.locator("[name=table]").fill("group, mean, sd\na, 0, 1\nb, 0.3, 1\nc, 0.6, 1")
    page.locator("#hypotheses").fill("a < b < c\na = b = c")
    page.get_by_text("Prior and options").click()
    page.get_by_role("radio", name="Encompassing").check()
    page.get_by_label("Simulated studies").fill("300000")
    page.get_by_role("button", name="Run the simulation").click()
    expect(page.locator("progress")).to_be_visible()
    address, cookies = page.url, page.context.storage_state()
    page.close()
    page = visit(address, storage_state=cookies)
    page.get_by_role("button", name="Cancel").focus()
    progress = page.locator("progress")
    expect(progress).not_to_have_js_property("value", progress.evaluate("(bar) => bar.value"))
    page.keyboard.press("Enter")
    expect(page.locator("#run")).to_contain_text("was cancelled")
    page.get_by_role("button", name="Share").click()
    expect(page.locator("#shared")).to_contain_text("Run the simulation first")


def test_planning_a_t_test(visit, server):
    page = start(visit, server, "Plan a study", "t test")
    page.get_by_role("button", name="Run the simulation").click()
    expected = run({"kind": "plan", "assumed": {"kind": "effect", "delta": 0.5}}, "delta = 0").plan
    expect(page.locator("#sentence")).to_contain_text(f"With {expected.sufficient} cases in each group")
    page.get_by_label("True effect size").fill("0.3")
    expect(page.get_by_role("button", name="Run the simulation")).to_be_visible()
    expect(page.locator("#sentence")).to_have_count(0)


def test_registering_and_running_it_later(visit, server):
    page, text = start(visit, server, "Register hypotheses", "Own hypotheses"), "Up := trt1 < ctrl < trt2"
    page.get_by_label("Outcomes").fill("weight")
    page.get_by_label("A line for each factor").fill("group: ctrl, trt1, trt2")
    page.locator("#hypotheses").fill(text)
    expect(page.locator("#frozen")).to_contain_text("trt1 < ctrl < trt2")
    later = visit(link := share(page, "Register"))
    expect(later.locator("main")).to_contain_text("only the order of events on this server")
    later.locator("input[type=file]").set_input_files(FOLDER / "plant_growth.csv")
    expect_table(later, run(linear("weight", "group"), text, example("plant_growth")))
    expect(later.locator("#registration")).to_contain_text("Analysed as registered")
    later.locator("#hypotheses").fill(f"{text}\nNew := ctrl = trt1")
    expect(later.locator("#evidence .mark")).to_have_text(["registered", "added"])
    reader = visit(share(later))
    expect(reader.locator("#registration")).to_contain_text("New was added")
    reader.locator("#registration a").click()
    expect(reader).to_have_url(link)


def test_a_registered_t_test_opens_with_its_groups_and_its_prior(visit, server):
    page = start(visit, server, "Register hypotheses", "t test")
    page.get_by_label("Outcomes").fill("weight")
    page.get_by_label("For two groups").fill("group: trt2, ctrl")
    page.get_by_label("Prior on the effect size").select_option("words")
    page.get_by_label("The effect's size").fill("0.7")
    expect(page.locator("#frozen")).to_contain_text("normal(0, 0.42556978)")
    later = visit(share(page, "Register"))
    later.locator("input[type=file]").set_input_files(FOLDER / "plant_growth.csv")
    expect(later.locator("#registration")).to_contain_text("Analysed as registered")
    expect(later.locator("#setting")).to_contain_text("in “trt2” minus that in “ctrl”")
