import pytest

from oddsmith.app.tables import pasted
from oddsmith.engine.errors import InputError


def test_a_factorial_table():
    model = pasted.group_statistics("drug\tdose\tN\tMean\tSD\nA\tlow\t20\t4,125\t1,2\nA\thigh\t21\t5\t1,4\n")
    assert model["factors"] == ["drug", "dose"]
    assert model["groups"][0] == {"name": ["A", "low"], "n": 20, "mean": [4.125], "sd": [1.2], "correlations": [[1]]}


def test_a_repeated_table_with_one_pair_set_apart():
    model = pasted.group_statistics("n, mean a, sd a, b_mean, b_sd, M c, SD c, r, r c a\n9, 1, 2, 3, 4, 5, 6, .5, .2")
    assert (model["factors"], model["outcomes"]) == ([], ["a", "b", "c"])
    assert model["groups"][0]["correlations"] == [[1, 0.5, 0.2], [0.5, 1, 0.5], [0.2, 0.5, 1]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("g,n,mean\na,2,3", "column called “sd”"),
        ("g,n,mean,sd\na,2,x,1", "“mean” in row 2 is “x”"),
        ("g,n,mean,sd\na,2,3,5,1", "Row 2 has 5 cells"),
        ("g\tn\tmean\tsd\na\t1,200\t3\t1", "two ways"),
        ("n,mean a,sd a,mean b,sd b\n9,1,1,1,1", "“r a b”"),
    ],
)
def test_unclear_tables(text, words):
    with pytest.raises(InputError, match=words):
        pasted.group_statistics(text)


@pytest.mark.parametrize(
    ("values", "covariance"),
    [
        ("u 0.4\nv -0.1", "0.02 0.005\n0.005 0.03"),
        ("name\test\nu\t0,4\nv\t-0,1", "0,02\n0,005\t0,03"),
        ("    u     v\n  0.4  -0.1", "      u     v\nu 0.020 0.005\nv 0.005 0.030"),
        ("u,0.4\nv,-0.1", ",v,u\nv,0.03,0.005\nu,0.005,0.02"),
        ("u 0,4\nv -0,1", "2e-2\n5e-3, 3e-2"),
    ],
)
def test_estimates_as_programs_print_them(values, covariance):
    expected = {
        "kind": "estimates",
        "names": ["u", "v"],
        "values": [0.4, -0.1],
        "covariance": [[0.02, 0.005], [0.005, 0.03]],
    }
    assert pasted.estimates(values, covariance) == expected


@pytest.mark.parametrize(
    ("values", "covariance", "words"),
    [
        ("u 1 0.2\nv 2 0.3", "1\n0 1", "just a name and an estimate"),
        ("u 1\nv 2", "1", "has 1 rows"),
        ("u 1\nv 2", "1 0\n1", "lower triangle"),
    ],
)
def test_unclear_estimates(values, covariance, words):
    with pytest.raises(InputError, match=words):
        pasted.estimates(values, covariance)
