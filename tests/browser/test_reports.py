import docx
import lxml.html
import pytest
from browsing import share
from calls import analyse
from helpers import groups
from playwright.sync_api import expect

CLIPBOARD = """async () => {
    const [item] = await navigator.clipboard.read();
    return Promise.all(["text/plain", "text/html"].map(async (type) => (await item.getType(type)).text()));
}"""


def test_a_table_and_the_paragraph_reach_the_clipboard_as_such(visit, server):
    spec = {"model": groups([0, 1], names=["=2+3", "<b>"]), "hypotheses": "`=2+3` < `<b>`"}
    page = visit(server.url + analyse(server.client, spec)["url"], permissions=["clipboard-read"])
    page.get_by_role("button", name="Copy table: Bayes factors and probabilities").click()
    text, html = page.evaluate(CLIPBOARD)
    numbers, rows = (
        page.locator("#evidence tbody tr:first-child td").all_inner_texts(),
        lxml.html.fromstring(html).xpath("//tr"),
    )
    assert [cell.text for cell in rows[2]][1:] == numbers == text.split("\n")[2].split("\t")[1:]
    assert "`<b>`" in rows[2].text_content() and "border-top" in rows[0][0].get("style")
    assert text.split("\n")[1].split("\t")[:2] == ["", "unconstrained"]
    page.get_by_text("For comparison").click()
    page.get_by_role("button", name="Copy table: Descriptives").click()
    assert "\n'=2+3\t" in page.evaluate(CLIPBOARD)[0]
    page.get_by_role("button", name="Copy the text").click()
    text, html = page.evaluate(CLIPBOARD)
    assert text.startswith("We analyzed") and "Mulder, J." in text and "<i>N</i>" in html


def test_from_a_title_to_a_word_file_a_gathered_page_and_an_import(visit, server, tmp_path):
    page = visit(server.url)
    page.get_by_role("button", name="Plant growth").click()
    page.get_by_text("Title and notes").click()
    page.get_by_label("Title").fill("Yield <b>")
    page.get_by_label("Notes").fill("Dried weight")
    expect(page.locator("#results")).to_contain_text("Dried weight")
    page.get_by_text("Cross-check it in R").click()
    expect(page.locator("#script")).to_contain_text("BFpack::BF")
    for label in ("Word", "Zip"):
        with page.expect_download() as saving:
            page.get_by_role("link", name=label, exact=True).click()
        saving.value.save_as(tmp_path / saving.value.suggested_filename)
    assert [each.text for each in docx.Document(tmp_path / "result.docx").paragraphs[:2]] == [
        "Yield <b>",
        "Dried weight",
    ]
    sentence = page.locator("#sentence").inner_text()
    share(page)

    page.goto(server.url)
    page.locator("input[type=file]").set_input_files(tmp_path / "result.zip")
    expect(page.locator("h1")).to_have_text("Yield <b>")
    expect(page.locator("#sentence")).to_have_text(sentence)
    page.get_by_role("link", name="My work").click()
    page.get_by_text("Gather results on one page").click()
    page.get_by_label("Title").fill("Both")
    page.get_by_role("button", name="Make the page").click()
    expect(page.get_by_role("alert")).to_contain_text("Tick the results")
    for box in page.get_by_role("checkbox").all():
        box.check()
    page.get_by_role("button", name="Make the page").click()
    expect(page.locator("h1")).to_have_text("Both")
    expect(visit(page.url).locator(".sentence")).to_have_text([sentence] * 2)


def test_print_has_the_whole_result_and_no_controls(visit, server, read_pdf):
    page = visit(server.url)
    page.get_by_role("button", name="Plant growth").click()
    expect(page.locator("#prior-check table")).to_be_visible()
    text = read_pdf(page.pdf())
    assert all(words in text for words in ("as likely", "Complexity", "two-sided", "Mulder", "Upright"))
    assert not any(words in text for words in ("Copy table", "Save as", "My work", "Not used", "Factor (groups)"))


@pytest.mark.parametrize("term", ["complement", "credible interval", "Fit", "Complexity"])
def test_a_term_explains_itself_where_it_stands(visit, server, term):
    page = visit(server.url + analyse(server.client, {"model": groups([0, 1]), "hypotheses": "a < b"})["url"])
    page.get_by_text("Fit, complexity and numerical error").click()
    page.get_by_role("button", name=term, exact=True).press("Enter")
    expect(page.locator(".meaning:visible")).to_contain_text(f"{term.capitalize()}.")
    page.keyboard.press("Escape")
    expect(page.locator(".meaning:visible")).to_have_count(0)
