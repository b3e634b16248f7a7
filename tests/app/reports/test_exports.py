"""Each export is opened with a real reader, and held against the page."""

import io
import json
import re
import unicodedata
import zipfile
from xml.etree import ElementTree

import docx
import lxml.html
import numpy as np
import pandas as pd
import pytest
from calls import analyse, stored
from helpers import groups, record
from kinds import KINDS
from PIL import Image

from oddsmith.app import pages
from oddsmith.app.formatting import from_log, probability
from oddsmith.app.reports import document, latex
from oddsmith.app.reports.references import Citations

NAMES = ["=2+3", "50%_a", "<b>", r"\input{x}&#$^~", "[-- +éλ"]
TITLE, NOTES = '=1+1 "<i>50%</i>"', "First \\par line \x01\n<script>x</script> 中文"


def dense(text):
    """Readers differ in white space, in ligatures and in what becomes of a raised digit."""
    return re.sub(r"\s|▼|-", "", unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'"))


def shown(client, url):
    """The page's paragraph, and each row of its tables."""
    page = lxml.html.fromstring(client.get(url).text)
    rows = [[dense(cell.text_content()) for cell in row] for row in page.xpath("//tbody/tr")]
    return " ".join(page.find_class("paragraph")[0].text_content().split()), rows


def download(client, url, form):
    reply = client.get(f"{url}.{form}").raise_for_status()
    assert reply.headers["content-disposition"] == f'attachment; filename="result.{form}"'
    return reply.content


def read_word(content):
    word = docx.Document(io.BytesIO(content))
    rows = [list({cell._tc: cell.text for cell in row.cells}.values()) for table in word.tables for row in table.rows]
    return word, [each.text for each in word.paragraphs], rows


@pytest.mark.parametrize("kind", KINDS)
def test_word_and_csv_have_the_numbers_of_the_page(client, kind):
    made = stored(client, kind)
    (paragraph, rows), result = shown(client, made["url"]), made["result"]
    word, paragraphs, cells = read_word(download(client, made["url"], "docx"))
    assert paragraph in paragraphs and rows
    assert [row for row in rows if row not in [list(map(dense, each)) for each in cells]] == []
    assert len(word.inline_shapes) >= (0 if kind == "registration" else 2)
    assert all(shape._inline.docPr.get("descr") for shape in word.inline_shapes)

    table, flat = pd.read_csv(io.BytesIO(download(client, made["url"], "csv"))), [cell for row in rows for cell in row]
    for name, column, write in [
        ("hypotheses", "log_bf_u", from_log),
        ("hypotheses", "probability", probability),
        ("effects", "log_bf", from_log),
        ("outlooks", "log_bf_50", from_log),
    ]:
        own = table[(table["table"] == name) & (table.get("test", "") == table.iloc[0].get("test", ""))]
        assert all(dense(write(value)) in flat for value in own.get(column, []))
    if result["hypotheses"]:
        assert table["log_bf_u"][0] == pytest.approx(result["hypotheses"][0]["log_bf_u"], rel=1e-12)
        assert from_log(result["hypotheses"][0]["log_bf_u"]) == from_log(np.log(table["bf_u"][0]))
    assert len(table) > 2


@pytest.mark.parametrize("kind", KINDS)
def test_latex_compiles_and_has_the_numbers_of_the_page(client, kind, typeset):
    url = stored(client, kind)["url"]
    text = dense(typeset(download(client, url, "tex")))
    assert [cell for row in shown(client, url)[1] for cell in row[1:] if cell not in text] == []
    assert "[U+" not in text


@pytest.mark.parametrize("kind", KINDS)
def test_the_paragraph_has_what_a_paper_needs_and_no_verdict(client, kind):
    made = stored(client, kind)
    paragraph, result = shown(client, made["url"])[0], made["result"]
    assert not re.search(
        r"anecdotal|moderate|strong|decisive|substantial|significan|None\b(?! of)| [,;]| \.\D", paragraph
    )
    assert f"Oddsmith (Version {result['version']})" in paragraph
    assert not result["n"] or f"N = {result['n']:,}" in paragraph
    for row in result["hypotheses"]:
        assert (
            f"{row['name']} ({row['text']})" in paragraph
            and f"{from_log(row['log_bf_u'])} for {row['name']}" in paragraph
        )
        assert f"{probability(row['probability']).replace('0.', '.')} for {row['name']}" in paragraph
        assert "prior probabilities of ." in paragraph
    references = lxml.html.fromstring(client.get(made["url"]).text).find_class("reference")
    years = [re.search(r"\((\d{4})\)", each.text)[1] for each in references]
    assert years and sorted(years) == sorted(re.findall(r", (\d{4})[);]", paragraph))


def test_the_paragraph_names_exclusions_contrasts_and_the_priors_options():
    spec = {
        "hypotheses": "gain := b - a\nUp := gain > 0",
        "method": "approximate",
        "fraction": 2,
        "prior_weights": {"Up": 3},
    }
    made = record(
        {"kind": "linear", "outcomes": ["y"], "factors": ["g"]}, data=b"g,y\na,1\na,2\nb,3\nb,\nb,5\n", **spec
    )
    text = " ".join(
        lxml.html.fromstring(pages.text("report/paragraph.html", record=made, cite=Citations())).text_content().split()
    )
    for words in ("N = 4 cases, after the exclusion of 1", "where gain is b - a", "fraction 2", "of .750 and .250"):
        assert words in text


@pytest.fixture(scope="module")
def odd(server):
    text = " < ".join(f"`{name}`" for name in NAMES)
    spec = {
        "model": groups(range(5), names=NAMES),
        "hypotheses": f"`@SUM(1)` := {text}",
        "title": TITLE,
        "notes": NOTES,
    }
    return analyse(server.client, spec)["url"]


def test_names_stay_text_in_word_csv_json_and_the_zip(client, odd):
    _, paragraphs, cells = read_word(download(client, odd, "docx"))
    assert paragraphs[:3] == [TITLE, *NOTES.replace(" \x01", "").split("\n")]
    assert {f"`{name}`" for name in NAMES} <= {row[0] for row in cells} and all(name in paragraphs[3] for name in NAMES)
    table = pd.read_csv(io.BytesIO(download(client, odd, "csv")))
    assert list(table["group"].dropna()) == ["'=2+3", *NAMES[1:]] and table["name"][0] == "'@SUM(1)"
    texts = [cell for cell in table.to_numpy().ravel() if isinstance(cell, str)]
    assert not [text for text in texts if text[0] in "=+-@"]
    with zipfile.ZipFile(io.BytesIO(download(client, odd, "zip"))) as bundle:
        for spec in (json.loads(bundle.read("spec.json")), client.get(f"{odd}.json").json()["spec"]):
            assert ([group["name"] for group in spec["model"]["groups"]], spec["title"]) == (NAMES, TITLE)
        code = re.sub("#.*", "", bundle.read("cross-check.R").decode())
        assert not any(name in code for name in NAMES) and "BFpack::BF" in code
        assert set(pd.read_csv(bundle.open("look-alike.csv"))["group"]) == {"'=2+3", *NAMES[1:]}


def test_names_stay_text_in_latex_which_takes_the_figures_beside_it(client, odd, typeset, tmp_path):
    (tmp_path / "parameters.pdf").write_bytes(client.get(f"{odd}/plots/parameters.pdf").content)
    text = typeset(download(client, odd, "tex"))
    assert all(
        dense(each) in dense(text) for each in [*NAMES, TITLE, r"First \par line", "[U+4E2D]", "with 95% credible"]
    )
    assert "--" in text and "save parameters.pdf" not in text and "save contrasts.pdf" in text


def test_plots_come_as_svg_pdf_and_png_with_their_names(client, odd, read_pdf):
    svg, pdf, png = (client.get(f"{odd}/plots/parameters.{form}").content for form in ("svg", "pdf", "png"))
    for text in ("".join(ElementTree.fromstring(svg).itertext()), read_pdf(pdf)):
        assert all(dense(name) in dense(text) for name in NAMES)
    image = Image.open(io.BytesIO(png))
    assert (round(image.info["dpi"][0]), image.width) == (300, 2160)


def test_a_link_previews_its_title_notes_and_plot(client, odd):
    page = lxml.html.fromstring(client.get(odd).text)
    preview = {each.get("property"): each.get("content") for each in page.xpath("//meta[@property]")}
    assert (preview["og:title"], page.findtext(".//h1")) == (TITLE, TITLE) and "<script>x" in preview["og:description"]
    assert preview["og:url"] == str(client.base_url.join(odd)) and not page.xpath("//main//script | //h1/i")
    assert client.get(preview["og:image"]).headers["content-type"] == "image/png"


def test_a_wide_table_is_cut_and_loses_no_cell(typeset):
    made = record(groups([0, 1]), ";".join(f"a < b + {index}" for index in range(12)))
    blocks = document.blocks(pages.text("report/document.html", whole=made, record=made, part=0, check=None))
    parts = [each for each in blocks if "against each" in getattr(each, "title", "")]
    assert [len(each.head[0]) for each in parts] == [9, 6] and "continued" in typeset(latex.write(blocks))
