"""A store of the most recent rows."""

import torch
from torch import Tensor


class Ring:
    def __init__(self, rows: Tensor) -> None:
        """`rows` is the room for them, and its values do not count."""
        self.rows, self.added = rows, torch.zeros((), dtype=torch.long)

    def add(self, rows: Tensor) -> None:
        self.rows.index_copy_(0, (self.added + torch.arange(len(rows))) % len(self.rows), rows)
        self.added += len(rows)

    def some(self, count: int) -> Tensor:
        """Numbers of rows, at random."""
        return torch.randint(1 << 40, (count,)) % self.added.clamp(1, len(self.rows))
