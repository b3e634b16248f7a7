"""What the browser tests look for on a page."""

from playwright.sync_api import expect

from oddsmith.app.formatting import from_log, probability


def expect_table(page, result):
    expect(page.locator("#evidence tbody td:nth-child(2)")).to_have_text(
        [from_log(row.log_bf_u) for row in result.rows]
    )
    expect(page.locator("#evidence tbody td:nth-child(5)").first).to_have_text(probability(result.rows[0].probability))


def expect_plots(page, kinds="parameters contrasts probabilities sensitivity densities"):
    for kind in kinds.split():
        plot = page.locator(f"#plot-{kind}")
        plot.scroll_into_view_if_needed()
        expect(plot).not_to_have_js_property("naturalWidth", 0)


def share(page, button="Share"):
    page.get_by_role("button", name=button, exact=True).click()
    expect(page.locator("#address")).not_to_have_value("")
    return page.locator("#address").input_value()
