"""The expected results on public data."""

import pytest

import patterns_jit as pj
from asv_benchmarks.benchmarks import real_data

pytestmark = pytest.mark.skipif(real_data.ROOT is None, reason="PATTERNS_JIT_DATA is not set")

CASES = real_data.cases("utility.csv") if real_data.ROOT else []


@pytest.mark.parametrize("case", CASES, ids=lambda case: "-".join(list(case.values())[:3]))
def test_case(case):
    found = pj.high_utility(
        real_data.load(case["data"]),
        min_utility=int(case["min_utility"]),
        same_depth=case["levels"] == "same_depth",
    )
    figures = {
        "itemsets": len(found),
        "length_sum": found.length.sum(),
        "label_sum": found.items[found.rows.indices].sum(),
        "utility_sum": found.utility.sum(),
    }
    assert figures == {name: int(case[name]) for name in figures}
