"""Seeded nonsense through a real server: each gets an answer or a refusal, and never a 500 or the time limit.

ODDSMITH_TEST_FUZZ multiplies the number of cases.
"""

import io
import os
import random
import zipfile

import pytest
from calls import PLANTS, message
from files import saved
from helpers import example, groups

ROUNDS = int(os.environ.get("ODDSMITH_TEST_FUZZ", 1))
NUMBERS = ["0", "1", "2", "0.5", "1e-3", "1e9", "1e-99", "1e99", "1e400", "0.1e-17", "9" * 30, "inf", "NaN"]
SCRAPS = [*"abc<>=&;()|,+-*/ `#:.\n\0\r\t≤−²٣é\u202e\ufeff😀", ":=", "and", "H1", "((((", "a:b", "2a", *NUMBERS]
CELLS = ["", " ", "a", "b", "NA", "1", "2", "-1,5", "1.234,5", "1e999", "1e308", "-1e308", "1e-320", "inf", "nan", "5%"]
CELLS += [
    '"',
    '""',
    '"a\nb"',
    "\r",
    "=2+3",
    "2024-01-02",
    "0x1F",
    "1_0",
    "٣",
    "\x1a",
    "9" * 400,
    "sep=;",
    "#",
    "x" * 600,
]


def check(reply, sent):
    assert reply.status_code in (200, 201, 422) and "longer than the limit" not in reply.text, (sent, reply.text)
    return reply.status_code != 422


def expression(rng, depth):
    if depth == 0 or rng.random() < 0.4:
        return rng.choice("abcd") if rng.random() < 0.8 else rng.choice(NUMBERS)
    left, right, number = expression(rng, depth - 1), expression(rng, depth - 1), rng.choice(NUMBERS)
    forms = ["{} + {}", "{} - {}", "({}, {})", "-({})", "{2} * ({0})", "({0}) / {2}"]
    return rng.choice(forms).format(left, right, number)


def test_hypotheses(client):
    rng, answered = random.Random(1), 0
    for _ in range(250 * ROUNDS):
        text = expression(rng, 2)
        for joint in [rng.choice("<>=")] + [rng.choice([*"<<>=", " & a >", "; b <"]) for _ in range(rng.randrange(3))]:
            text += f" {joint} {expression(rng, 2)}"
        for _ in range(rng.choice([0, 0, 1, 4])):
            place = rng.randrange(len(text) + 1)
            text = text[:place] + rng.choice(SCRAPS) + text[place + rng.randrange(2) :]
        method = rng.choice(["fractional", "approximate", "encompassing"])
        spec = {"model": groups([0, 0.3, 0.5, 1]), "hypotheses": text, "method": method}
        if check(reply := client.post("/api/analyses?wait=100", json=spec), (text, method)):
            answered += check(client.get(link := reply.json()["url"]), (text, method))
            if rng.random() < 0.15:
                kind = rng.choice(["parameters", "contrasts", "densities", "probabilities", "sensitivity"])
                check(client.get(f"{link}/plots/{kind}.svg"), (text, method, kind))
    assert answered > 30


@pytest.mark.parametrize(
    ("text", "method"),
    [
        ("(a, -c) < 1e9 * b - a - c = 0", "fractional"),
        ("d > c; b < a + c - 1e9 + 1e99", "encompassing"),
        ("a < d; b < 1e99 = (1e99 * a, d)", "approximate"),
        ("c = a / 1e9 > c / 0.5; b < a + d", "encompassing"),
        ("1e-99 * d < 1e-99 * c + 1e99", "encompassing"),
        ("b = 1e9 * d < 2 & a > a + 3d", "fractional"),
    ],
)
def test_what_floats_cannot_hold_is_refused(client, text, method):
    spec = {"model": groups([0, 0.3, 0.5, 1]), "hypotheses": text, "method": method}
    assert "too extreme" in message(client.post("/api/analyses", json=spec), 422)


def test_weights_that_rounding_would_swallow_are_refused(client):
    spec = {"model": groups([0, 0.3, 0.5, 1]), "hypotheses": "c - d + a < (1e99 * d, b + a) < a = 1e99 * a / 2"}
    assert "1e12 times another" in message(client.post("/api/analyses", json=spec), 422)


def use(client, content):
    """Uploads it, and analyses its first two columns."""
    if not check(reply := client.post("/api/datasets", content=content), content[:600]):
        return False
    names = [column["name"] for column in reply.json()["columns"]]
    model = {"kind": "linear", "outcomes": names[:1], "factors": names[1:2]}
    check(client.post("/api/analyses", json={"dataset": reply.json()["id"], "model": model}), content[:600])
    return True


def test_tables_of_odd_cells(client):
    rng, read = random.Random(2), 0
    for _ in range(120 * ROUNDS):
        separator, width, usual = rng.choice(",;\t |"), rng.randint(1, 4), rng.choice([0.3, 0.9])
        rows = [["y", "g", "x", "z"][:width]] * (rng.random() < 0.8) + [
            [
                str(rng.randrange(3)) if rng.random() < usual else rng.choice(CELLS)
                for _ in range(width + (rng.random() < 0.05))
            ]
            for _ in range(rng.randrange(12))
        ]
        text = rng.choice(["\n", "\r\n", "\r"]).join(map(separator.join, rows))
        read += use(client, text.encode(rng.choice(["utf-8", "utf-16", "cp1252"]), "replace"))
    assert read > 20


def damaged(rng, content):
    changed = bytearray(content)
    for _ in range(rng.choice([1, 1, 3, 20])):
        place = rng.randrange(len(changed))
        new = rng.choice([rng.randbytes(1), b"\xff\xff\xff\x7f", b"\0", b"9"])
        changed[place : place + len(new)] = new
    return bytes(changed[: rng.randrange(len(changed))] if rng.random() < 0.1 else changed)


def damaged_inside(rng, content):
    """So that the archive's checksums do not catch it."""
    source, file = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in source.namelist():
            part = source.read(name)
            archive.writestr(name, damaged(rng, part) if name.endswith(("sheet1.xml", "content.xml")) else part)
    return file.getvalue()


@pytest.mark.parametrize("form", ["csv", "xlsx", "xls", "ods", "sav", "dta"])
def test_damaged_files(client, form, tmp_path):
    rng, whole = random.Random(form), PLANTS if form == "csv" else saved(example("plant_growth"), form, tmp_path)
    assert use(client, whole)
    for _ in range(30 * ROUNDS):
        use(client, (damaged_inside if whole[:2] == b"PK" and rng.random() < 0.7 else damaged)(rng, whole))
