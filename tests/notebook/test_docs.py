import re
import runpy
from pathlib import Path

import pytest
from matplotlib import pyplot

DOCS = Path(__file__).parents[2] / "docs"


def test_the_reference_is_current():
    script = runpy.run_path(str(DOCS / "make_reference.py"))
    current = script["PAGE"].read_text(encoding="utf-8") == script["page"]()
    assert current, "run: python docs/make_reference.py"


@pytest.mark.parametrize(
    "name",
    [
        "../README",
        "frequent",
        "high-utility",
        "hiding",
        "sampling",
        "rules",
        "results",
        "migrating",
    ],
)
def test_the_examples_of_a_guide_run(name):
    text = (DOCS / f"{name}.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
    pyplot.close("all")
