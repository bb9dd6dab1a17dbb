"""Similarities between rows. Each gives any block of its matrix, and never holds the whole."""

from typing import Protocol, TypeAlias

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Floats, Ints, Matrix

Columns: TypeAlias = Ints | slice
ALL = slice(None)


class Kernel(Protocol):
    diagonal: Floats

    def block(self, rows: Ints, columns: Columns) -> Floats:
        """A new single-precision array."""


class Linear:
    """The product of two rows."""

    def __init__(self, points: Matrix) -> None:
        self.points = points
        self.diagonal: Floats = (points * points).sum(axis=1)

    def block(self, rows: Ints, columns: Columns) -> Floats:
        others = self.points if columns is ALL else self.points[columns]
        products = (
            (others @ self.points[rows].T).T.toarray(order="C")
            if sparse.issparse(others)
            else self.points[rows] @ others.T
        )
        return np.asarray(products)


class Matern:
    """(1 + r)·exp(−r), with r the distance in units of `length`."""

    def __init__(self, points: Matrix, length: float) -> None:
        self.products = Linear(points)
        self.length = length
        self.diagonal: Floats = np.ones(points.shape[0], dtype=np.float32)

    def block(self, rows: Ints, columns: Columns) -> Floats:
        squares = self.products.block(rows, columns)
        squares *= -2
        squares += self.products.diagonal[rows, None]
        squares += self.products.diagonal[columns]
        distances = np.sqrt(np.abs(squares, out=squares), out=squares)
        distances /= self.length
        decay = np.exp(-np.minimum(distances, 30))
        distances += 1
        distances *= decay
        return np.asarray(distances)


class Laplacian:
    """exp(−L1 distance), which favours boundaries that follow the columns, as a tree's do."""

    def __init__(self, points: Floats) -> None:
        self.columns = np.ascontiguousarray(points.T)
        self.diagonal: Floats = np.ones(len(points), dtype=np.float32)

    def block(self, rows: Ints, columns: Columns) -> Floats:
        ours, theirs = self.columns[:, rows, None], self.columns[:, columns]
        exponents = np.zeros((len(rows), theirs.shape[1]), dtype=np.float32)
        gaps = np.empty_like(exponents)
        for left, right in zip(ours, np.ascontiguousarray(theirs), strict=True):
            exponents -= np.abs(np.subtract(left, right, out=gaps), out=gaps)
        return np.asarray(np.exp(exponents, out=exponents))


class Blend:
    """A constant plus a weighted sum of kernels."""

    def __init__(self, parts: list[tuple[float, Kernel]], constant: float) -> None:
        self.parts = parts
        self.constant = constant
        self.diagonal: Floats = constant + np.sum([w * k.diagonal for w, k in parts], axis=0)

    def block(self, rows: Ints, columns: Columns) -> Floats:
        blocks = (weight * kernel.block(rows, columns) for weight, kernel in self.parts)
        total = next(blocks) + self.constant
        for block in blocks:
            total += block
        return total
