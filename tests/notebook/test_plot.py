import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

import patterns_jit as pj

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

SHOP = pj.datasets.shop(500)


@pytest.fixture(autouse=True)
def rendered():
    """Every figure that a test makes must also draw."""
    pyplot.close("all")
    matplotlib.use("agg")
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


def test_top_shows_the_largest_on_the_given_axes():
    found, given = pj.frequent(SHOP, min_support=0.05), pyplot.subplots()[1]
    assert pj.plot.top(found, 4, ax=given) is given
    assert [bar.get_width() for bar in given.patches] == sorted(found.count)[:-5:-1]
    assert given.get_yticklabels()[0].get_text() == "{milk}"


def test_labels_are_never_formulas():
    found = pj.frequent(pj.Database.from_transactions([[r"$\frac$", "$5 to $10\n"]]), min_count=1)
    labels = pj.plot.top(found).get_yticklabels()
    assert r"{$5 to $10\x0a, $\frac$}" in [label.get_text() for label in labels]
    assert not any(label.get_parse_math() for label in labels)


def test_thresholds():
    frame = pj.estimate_counts(SHOP)
    expected = sorted(frame["itemsets"][frame["itemsets"] > 0], reverse=True)
    for source in SHOP, frame:
        assert sorted(pj.plot.thresholds(source).lines[0].get_ydata(), reverse=True) == expected


def test_tolerance():
    db = pj.datasets.census(500)
    ax = pj.plot.tolerance(db, min_support=0.4, deltas=[1, 0])
    sizes = [len(mine(db, min_support=0.4)) for mine in (pj.closed, pj.maximal)]
    assert list(ax.lines[0].get_ydata()) == sizes
    exact, loosest = ax.figure.axes[1].lines[0].get_ydata()
    assert exact == 0 < loosest


def test_sample_counts_repeats_alike_before_and_after_unique():
    draws = pj.sample(SHOP, 1000, max_length=2, seed=0)
    for found in draws, draws.unique():
        ax = pj.plot.sample(found)
        assert sorted(ax.collections[0].get_offsets()[:, 1]) == sorted(draws.utility)
        assert ax.get_xticklabels()[0].get_text() == f"1\n{np.mean(draws.length == 1):.1%}"


def test_hiding_tells_the_fates_apart():
    secrets = [["beer", "steak"]]
    hidden = pj.hide(SHOP, secrets, min_share=0.01, method="mlhprotector")
    points = {
        c.get_label().split(" (")[0]: c.get_offsets() for c in pj.plot.hiding(hidden).collections
    }
    threshold = hidden.audit().threshold_after
    assert len(points["lost"]) == len(hidden.audit().missing)
    assert points["sensitive, hidden"][:, 1].max() < threshold <= points["kept"][:, 1].min()
    untouched = pj.plot.hiding(pj.audit(SHOP, SHOP, secrets, min_share=0.01))
    assert untouched.collections[-1].get_label().startswith("sensitive, exposed")


def test_rules():
    found = pj.rules(pj.frequent(SHOP, min_support=0.03))
    points = pj.plot.rules(found).collections[0].get_offsets().tolist()
    assert sorted(points) == sorted(found[["support", "confidence"]].values.tolist())


def test_empty_results_give_empty_pictures():
    nothing = pj.frequent(SHOP, min_support=1)
    assert not pj.plot.top(nothing).patches
    assert pj.plot.rules(pj.rules(nothing)).get_title("left") == "0 rules"
    assert pj.plot.sample(pj.sample(SHOP, 0, max_length=2)).get_title("left") == "0 draws"
    assert not any(pj.plot.tolerance(SHOP, min_support=1).lines[0].get_ydata())


@pytest.mark.parametrize("name", pj.plot.__all__)
def test_the_wrong_input_is_named(name):
    with pytest.raises(pj.InputError, match=r"expected .*list"):
        getattr(pj.plot, name)([1, 2])


def test_tolerance_needs_a_whole_summary():
    with pytest.raises(pj.InputError, match="leave out max_length"):
        pj.plot.tolerance(SHOP, min_support=0.05, max_length=2)
