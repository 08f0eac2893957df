"""Reads a model, solves it, and solves it again with more of its scarcest resource."""

from pathlib import Path

import numpy as np

import cantle

model = cantle.read(Path(__file__).parent.parent / "bakery.mps")
with cantle.Solver(model, tol=1e-8, reusable=True) as solver:
    before = solver.solve()
    print(before)
    for name, amount in zip(model.col_names or (), before.x, strict=True):
        print(f"  {name:12}{amount:8.2f}")

    scarcest = int(np.argmax(np.where(np.isfinite(model.row_upper), before.y, 0)))
    upper = model.row_upper.copy()
    upper[scarcest] += 0.1
    solver.set_row_bounds(upper=upper)
    after = solver.solve()

gain = (after.objective - before.objective) / 0.1
print(f"Row {scarcest} has the price {before.y[scarcest]:.3f}, and more of it earns {gain:.3f} a unit")
assert np.isclose(gain, before.y[scarcest], rtol=1e-3)
