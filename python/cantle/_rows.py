"""Gathering a model from a modelling language's objects, a row at a time."""

import math
from array import array
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import scipy.sparse

from ._model import Model

Bounds = tuple[float | None, float | None]


def _split(bounds: list[Bounds]) -> tuple[list[float], list[float]]:
    return (
        [-math.inf if lower is None else lower for lower, _ in bounds],
        [math.inf if upper is None else upper for _, upper in bounds],
    )


class Rows:
    """A variable gets its column when it is first met. `identify` tells them apart, since == builds a row."""

    def __init__(self, identify: Callable[[Any], int]) -> None:
        self._identify = identify
        self.variables: list[Any] = []
        self._column_of: dict[int, int] = {}
        self._offsets, self._columns, self._values = array("q", [0]), array("q"), array("d")
        self._bounds: list[Bounds] = []

    def columns(self, variables: Iterable[Any]) -> list[int]:
        found = []
        for variable in variables:
            found.append(column := self._column_of.setdefault(self._identify(variable), len(self.variables)))
            if column == len(self.variables):
                self.variables.append(variable)
        return found

    def add(self, variables: Iterable[Any], coefficients: Iterable[float], bounds: Bounds) -> None:
        self._columns.extend(self.columns(variables))
        self._values.extend(coefficients)
        self._offsets.append(len(self._values))
        self._bounds.append(bounds)

    def model(
        self, costs: Iterable[tuple[int, float]], col_bounds: list[Bounds], offset: float, maximize: bool
    ) -> Model:
        cost = np.zeros(len(self.variables))
        for column, value in costs:
            cost[column] += value
        arrays = tuple(map(np.asarray, (self._values, self._columns, self._offsets)))
        (row_lower, row_upper), (col_lower, col_upper) = _split(self._bounds), _split(col_bounds)
        return Model(
            scipy.sparse.csr_array(arrays, shape=(len(self._bounds), len(cost))),
            cost,
            row_lower=row_lower,
            row_upper=row_upper,
            col_lower=col_lower,
            col_upper=col_upper,
            offset=offset,
            maximize=maximize,
        )
