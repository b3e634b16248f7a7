"""Seeing and preparing data in the page."""

import pandas as pd
from browsing import expect_plots, expect_table, share
from helpers import example, linear, run
from playwright.sync_api import expect

PASTE = """text => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
}"""


def add_step(page, name):
    form = page.locator(f"#add-{name}")
    form.locator("summary").click()
    return form


def apply(page, form, steps):
    form.get_by_role("button").click()
    expect(page.locator("#steps li")).to_have_count(steps)


def test_pasted_cells_are_mended_with_a_click_each(visit, server):
    page = visit(server.url)
    page.evaluate(PASTE, "g\ty\nControl\t1,5\ncontrol\t2\ncontrol\t2,5\nhigh\t3\nhigh\t999\nhigh\t4,5\n")
    page.locator("#hypotheses").fill("control < high")
    for offer in ("Merge as “control”", "Declare “999” missing"):
        page.get_by_role("button", name=offer).click()
        expect(page.get_by_role("button", name=offer)).to_have_count(0)
    clean = b"g,y\ncontrol,1.5\ncontrol,2\ncontrol,2.5\nhigh,3\nhigh,4.5"
    expect_table(page, run(linear("y", "g"), "control < high", clean))
    page.get_by_text("Your rows:").click()
    expect_plots(page, "points residuals")
    reader = visit(share(page))
    expect(reader.locator("#setting li")).to_have_text(
        ["In “g”, “Control” becomes “control”.", "Declared “999” missing in “y” (1 cell)."]
    )
    expect(reader.locator("#rows")).to_have_count(0)
    reader.get_by_role("button", name="Try other hypotheses").click()
    expect(reader.locator("#setting li")).to_have_count(2)


def test_from_a_workbook_in_long_form_to_a_result(visit, server, tmp_path):
    children = example("orthodont").assign(subject=range(27))
    with pd.ExcelWriter(path := tmp_path / "study.xlsx") as book:
        pd.DataFrame({"version": [1, 2]}).to_excel(book, sheet_name="About", index=False)
        children.melt(["subject", "sex"], var_name="age").to_excel(book, sheet_name="Long", index=False)
    page = visit(server.url)
    page.locator("input[type=file]").set_input_files(path)
    page.get_by_role("link", name="See and prepare").click()
    page.get_by_label("Sheet").select_option("Long")
    page.get_by_role("button", name="Read it so").click()
    expect(page.locator(".note")).to_contain_text("“subject” has repeats")

    form = add_step(page, "filter")
    form.get_by_label("Keep rows where").select_option("subject")
    form.locator("[name=keep]").select_option(">=")
    form.get_by_label("this value").fill("99")
    form.get_by_role("button").click()
    expect(form).to_contain_text("No row would be left")
    expect(form.get_by_label("this value")).to_have_value("99")
    form.get_by_label("this value").fill("2")
    apply(page, form, 1)
    form = add_step(page, "levels")
    form.get_by_label("Of").first.select_option("sex")
    form.get_by_label("New name of Male").fill("boy")
    form.get_by_label("Place of Female").fill("1")
    apply(page, form, 2)
    form = add_step(page, "widen")
    form.get_by_role("checkbox", name="age", exact=True).check()
    apply(page, form, 3)
    form = add_step(page, "mean")
    form.get_by_label("New column").fill("late")
    for name in ("age12", "age14"):
        form.get_by_role("group", name="Items", exact=True).get_by_label(name).check()
    apply(page, form, 4)
    page.get_by_role("button", name="Undo step 3").click()
    expect(page.locator("#step-refusal")).to_contain_text("no column “age12”")
    expect(page.locator("#steps")).to_contain_text("which removed 8 rows")

    page.get_by_role("link", name="Back to the analysis").click()
    for name, role in {"age8": "outcome", "late": "outcome", "sex": "factor"}.items():
        page.get_by_label(name).select_option(role)
    page.locator("#hypotheses").fill("boy:late > Female:late > age8")
    data = children[2:].assign(late=(children.age12 + children.age14) / 2)
    expect_table(page, run(linear("age8 late", "sex"), "Male:late > Female:late > age8", data.sort_values("sex")))


def test_wide_columns_as_two_within_factors(visit, server):
    page = visit(server.url)
    page.get_by_role("button", name="Children's growth").click()
    page.get_by_role("link", name="See and prepare").click()
    form = add_step(page, "within")
    form.get_by_label("First factor", exact=True).fill("phase")
    form.get_by_label("Second factor", exact=True).fill("visit")
    for name, levels in {"age8": "early a", "age10": "early b", "age12": "late a", "age14": "late b"}.items():
        for place, level in zip(("first", "second"), levels.split(), strict=True):
            form.get_by_label(f"{name}: level of the {place}").fill(level)
    apply(page, form, 1)
    page.get_by_role("link", name="Back to the analysis").click()
    expect(page.locator(".chip code")).to_have_text(["early:a", "early:b", "late:a", "late:b"])
    expect_plots(page)
    page.get_by_role("button", name="ANOVA").click()
    expect(page.locator("#inclusion tbody th")).to_have_text(["phase", "visit", "phase × visit"])
