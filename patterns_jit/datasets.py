"""Seeded, generated databases for trying the library, for tests and for benchmarks."""

from typing import Any

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.data.labels import in_label_order, label_array
from patterns_jit.data.rows import Rows, offsets
from patterns_jit.data.taxonomy import Taxonomy
from patterns_jit.engine.options import whole_number
from patterns_jit.engine.runner import spans

__all__ = ["census", "shop"]

_BLOCK_ROWS = 2**14
_ANSWERS = "abcd"
_KINDS_OF_PEOPLE = np.array([0.55, 0.25, 0.15, 0.05])

# Groups hold groups or products, and a product has a price.
_CATALOGUE: dict[str, Any] = {
    "food": {
        "fresh": {
            "fruit": {"apples": 2.19, "bananas": 1.29, "lemons": 0.45, "strawberries": 3.49},
            "vegetables": {"lettuce": 0.99, "onions": 1.15, "potatoes": 1.79, "tomatoes": 2.35},
            "basil": 1.25,
        },
        "dairy": {
            "cheese": {"brie": 4.25, "cheddar": 3.79, "mozzarella": 1.65, "parmesan": 4.95},
            "butter": 2.45,
            "cream": 1.39,
            "milk": 1.09,
            "yoghurt": 0.85,
        },
        "meat and fish": {"bacon": 3.15, "chicken": 6.49, "salmon": 8.95, "steak": 11.5},
        "bakery": {"baguette": 1.19, "bread": 1.89, "croissants": 2.6},
        "pantry": {"cereal": 3.29, "flour": 0.95, "jam": 2.15, "pasta": 1.35, "rice": 1.99},
        "snacks": {"chocolate": 1.95, "crisps": 1.55, "olives": 2.75, "peanuts": 1.45},
        "eggs": 2.89,
    },
    "drinks": {
        "alcohol": {"beer": 5.99, "red wine": 9.49, "white wine": 8.25},
        "hot drinks": {"coffee": 5.45, "tea": 2.65},
        "soft drinks": {"cola": 1.75, "orange juice": 2.49, "water": 0.65},
    },
    "household": {"charcoal": 6.75, "detergent": 7.35, "paper towels": 2.95, "sponges": 1.1},
    "baby": {"baby food": 1.49, "nappies": 9.95, "wipes": 2.25},
    "flowers": 7.5,
}

# Why people come, how often, and what they then tend to buy: the first products most surely.
_ERRANDS = [
    (0.22, ["milk", "bread", "bananas", "eggs", "butter", "apples", "yoghurt"]),
    (0.12, ["coffee", "croissants", "orange juice", "jam", "cereal", "milk"]),
    (0.14, ["pasta", "tomatoes", "parmesan", "basil", "red wine", "mozzarella", "onions"]),
    (0.07, ["steak", "charcoal", "beer", "potatoes", "lettuce"]),
    (0.08, ["red wine", "brie", "baguette", "olives", "flowers"]),
    (0.07, ["salmon", "lemons", "white wine", "rice"]),
    (0.10, ["crisps", "beer", "peanuts", "cola", "chocolate"]),
    (0.06, ["flour", "butter", "eggs", "chocolate", "cream", "strawberries"]),
    (0.07, ["nappies", "wipes", "baby food", "coffee"]),
    (0.07, ["detergent", "sponges", "paper towels"]),
]


def census(n_rows: int = 5000, n_columns: int = 20, *, seed: int = 0) -> Database:
    """A dense survey: each row answers every question, with items such as ``q07=b``.

    Answers depend on the kind of person, and many nearly follow from an earlier answer. So the
    frequent itemsets are many and their counts close, which is what summaries are for.

    Parameters
    ----------
    n_rows, n_columns : int
        The number of transactions, and of items in each.
    seed : int
        The same seed gives the same correlations at every size.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.datasets.census(1000, 5)
    >>> len(db), db.quantities.nnz, db.items[:2].tolist()
    (1000, 5000, ['q1=a', 'q1=b'])
    """
    n_rows = whole_number("n_rows", n_rows, least=0)
    n_columns = whole_number("n_columns", n_columns, least=1)
    design, random = np.random.default_rng(seed).spawn(2)
    questions = [_question(design, column) for column in range(n_columns)]
    first_items = len(_ANSWERS) * np.arange(n_columns, dtype=np.int32)
    items = np.empty((n_rows, n_columns), np.int32)
    for start, stop in spans(n_rows, _BLOCK_ROWS):
        # The kind of person comes first, as the answer to a question that was not asked.
        answers = np.empty((1 + n_columns, stop - start), np.uint16)
        answers[0] = random.choice(len(_KINDS_OF_PEOPLE), stop - start, p=_KINDS_OF_PEOPLE)
        for column, (cause, table) in enumerate(questions, start=1):
            luck = np.frombuffer(random.bytes(stop - start), np.uint8)
            table.take(answers[cause] << 8 | luck, out=answers[column])
        np.add(answers[1:].T, first_items, out=items[start:stop])
    width = len(str(n_columns))
    labels = label_array(f"q{n + 1:0{width}}={a}" for n in range(n_columns) for a in _ANSWERS)
    cells = Rows(np.arange(n_rows + 1, dtype=np.int64) * n_columns, items.ravel())
    return Database(cells, np.ones(items.size, np.int32), Taxonomy.flat(labels))


def _question(design: np.random.Generator, n_earlier: int) -> tuple[int, np.ndarray]:
    """The answer that this one depends on, and the outcome for each of its values and 256 lots."""
    n = len(_ANSWERS)
    if n_earlier and design.random() < 0.55:  # all but repeats an earlier answer
        cause, noise = 1 + int(design.integers(n_earlier)), design.uniform(0.01, 0.06)
        usual = np.where(design.random(n) < 0.75, np.arange(n), 0)
    else:
        cause, noise = 0, design.uniform(0.05, 0.5)
        usual = np.where(design.random(n) < 0.6 * np.sign(np.arange(n)), design.permutation(n), 0)
    chances = noise / n + (1 - noise) * np.eye(n)[usual]
    lots = (np.arange(256) + 0.5) / 256
    table = [np.searchsorted(row, lots) for row in chances.cumsum(axis=1)]
    return cause, np.array(table, np.uint16)


def shop(n_baskets: int = 5000, *, seed: int = 0) -> Database:
    """Baskets of a grocery shop, with quantities, prices and a taxonomy of up to four levels.

    Each customer runs one or two errands, such as a pasta dinner, and adds a few things on impulse.

    Parameters
    ----------
    n_baskets : int
        The number of transactions.
    seed : int
        The same seed gives the same baskets.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.datasets.shop(1000)
    >>> db.at_level(1).items.tolist()
    ['flowers', 'baby', 'drinks', 'food', 'household']
    """
    n_baskets = whole_number("n_baskets", n_baskets, least=0)
    random = np.random.default_rng(seed)
    prices, parents = _flattened(_CATALOGUE)
    items = in_label_order(list(prices))[0]
    names = items.tolist()
    price = np.array([prices[name] for name in names])
    missed = np.ones((len(_ERRANDS), len(names)))
    for errand, (_, products) in enumerate(_ERRANDS):
        missed[errand, list(map(names.index, products))] = 1 - np.linspace(0.85, 0.3, len(products))
    no_impulse = 1 - 0.05 / np.sqrt(price)
    shares = [share for share, _ in _ERRANDS]
    lengths, entries = [np.zeros(0, int)], [np.zeros(0, np.int32)]
    for start, stop in spans(n_baskets, _BLOCK_ROWS):
        first, second = random.choice(len(_ERRANDS), (2, stop - start), p=shares)
        passed = missed[first] * no_impulse
        busy = random.random(stop - start) < 0.35
        passed[busy] *= missed[second[busy]]
        bought = random.random(passed.shape) >= passed
        bought[np.arange(stop - start), missed.argmin(axis=1)[first]] |= ~bought.any(axis=1)
        lengths.append(bought.sum(axis=1))
        entries.append(bought.nonzero()[1].astype(np.int32))
    cells = Rows(offsets(np.concatenate(lengths)), np.concatenate(entries))
    quantity = random.geometric(np.minimum(0.45 + price / 20, 0.8)[cells.indices])
    return Database.from_entries(cells, items, quantity=quantity, profits=prices, taxonomy=parents)


def _flattened(tree: dict[str, Any]) -> tuple[dict[Any, float], dict[Any, str]]:
    """The price of each product, and the parent of each node that has one."""
    prices: dict[Any, float] = {}
    parents: dict[Any, str] = {}
    for name, below in tree.items():
        if isinstance(below, dict):
            inner_prices, inner_parents = _flattened(below)
            prices |= inner_prices
            parents |= inner_parents | dict.fromkeys(below, name)
        else:
            prices[name] = below
    return prices, parents
