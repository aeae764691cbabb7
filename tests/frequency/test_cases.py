"""The expected results on the public data, where the setting points to it."""

import pytest

import patterns_jit as pj
from asv_benchmarks.benchmarks import real_data

CASES = real_data.cases("frequent.csv") if real_data.ROOT else []


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda case: "-".join(list(case.values())[:4]))
def test_case(case):
    db, least = real_data.load(case["data"]), int(case["min_count"])
    if case["kind"] == "summary":
        found = pj.summarize(db, min_count=least, delta=float(case["delta"]))
    else:
        found = getattr(pj, case["kind"])(db, min_count=least)
    labels = found.items[found.rows.indices]
    assert [len(found), len(labels), labels.sum(), found.count.sum()] == [
        int(case[name]) for name in ("itemsets", "length_sum", "label_sum", "count_sum")
    ]
