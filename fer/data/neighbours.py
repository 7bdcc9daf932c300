"""Finds the points that lie within a small distance of each other, among millions, and misses none."""

from collections.abc import Iterator

import numpy as np

LEAF, ROWS_AT_ONCE = 256, 1024
LEADING = 22  # axes, which rule out nearly every pair before the others are looked at

type Block = tuple[np.ndarray, np.ndarray]  # positions of queries, and of points


class Tree:
    """A k-d tree that is searched a leaf at a time. scipy's takes the queries one by one, far more slowly."""

    def __init__(self, points: np.ndarray, reach: float) -> None:
        """The first axes should hold most of the spread."""
        self.points, self.reach = points, reach
        self.order = np.arange(len(points))  # each node is a stretch of it
        self.cuts: dict[tuple[int, int], tuple[int, float]] = {}
        pending = [(0, len(points))]
        while pending:
            start, end = pending.pop()
            if end - start > LEAF:
                part, middle = self.order[start:end], (start + end) // 2
                axis = points[part[:: len(part) // LEAF], :LEADING].var(axis=0).argmax()
                part[:] = part[points[part, axis].argpartition(middle - start)]
                self.cuts[start, end] = axis, points[self.order[middle], axis]
                pending += [(start, middle), (middle, end)]

    def close_to(self, queries: np.ndarray, one_way: bool) -> Iterator[Block]:
        """Yield queries and points that each have one of the others within reach.

        With `one_way`, query i stands for point i, and a pair need come in only one of its two orders.
        """
        order = self.order if one_way else np.arange(len(queries))
        queries = queries[order]
        leading = self._as_queries(queries[:, :LEADING])
        for rows, start, end in self._leaves(queries, one_way):
            others = self.order[start:end]
            points = self.points[others]
            quick = _as_points(points[:, :LEADING])
            parts = (rows[at : at + ROWS_AT_ONCE] for at in range(0, len(rows), ROWS_AT_ONCE))
            rows = np.concatenate([part[(quick @ leading.take(part, 0).T).max(axis=0) > 0] for part in parts])
            for at in range(0, len(rows), ROWS_AT_ONCE):
                part = rows[at : at + ROWS_AT_ONCE]
                close = self._as_queries(queries[part]) @ _as_points(points).T > 0
                if one_way:
                    close &= part[:, None] < np.arange(start, end)
                if close.any():
                    yield order[part[close.any(axis=1)]], others[close.any(axis=0)]

    def _leaves(self, queries: np.ndarray, one_way: bool) -> Iterator[tuple[np.ndarray, int, int]]:
        """Each leaf, with the queries that its box is within reach of."""
        columns, count = np.ascontiguousarray(queries[:, :LEADING].T), len(queries)
        everywhere = np.tile(np.array([-np.inf, np.inf], np.float32), (LEADING, 1))
        pending = [(0, len(self.order), np.arange(count), np.zeros(count, np.float32), everywhere)]
        while pending:
            start, end, rows, gaps, box = pending.pop()  # the gaps are squared distances to the box
            if not (count := int(rows.searchsorted(end)) if one_way else len(rows)):
                continue
            rows, gaps = rows[:count], gaps[:count]
            if (start, end) not in self.cuts:
                yield rows, start, end
                continue
            (axis, cut), middle = self.cuts[start, end], (start + end) // 2
            values = columns[axis].take(rows)
            elsewhere = gaps - np.square(values - values.clip(*box[axis]))
            for stretch, edge in (((start, middle), 1), ((middle, end), 0)):
                half = box.copy()
                half[axis, edge] = cut
                gaps = elsewhere + np.square(values - values.clip(*half[axis]))
                near = np.flatnonzero(gaps < self.reach**2)
                pending.append((*stretch, rows[near], gaps[near], half))

    def _as_queries(self, rows: np.ndarray) -> np.ndarray:
        """Two more columns make the product with a point positive just if it lies within reach."""
        room = (self.reach**2 - np.square(rows).sum(axis=1)) / 2
        return np.column_stack([rows, np.ones_like(room), room])


def _as_points(rows: np.ndarray) -> np.ndarray:
    halves = np.square(rows).sum(axis=1) / 2
    return np.column_stack([rows, -halves, np.ones_like(halves)])
