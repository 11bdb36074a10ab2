"""Sharing out ``max_work``. What one step leaves unspent remains for those after it."""


class Budget:
    """Work that may still be spent, in counted steps."""

    def __init__(self, work: float, whole: "Budget | None" = None) -> None:
        self.left, self._whole = work, whole

    def part(self, share: float) -> "Budget":
        """A share of what is left. Spending from it also spends from this budget."""
        return Budget(share * self.left, self)

    def spend(self, work: float) -> None:
        self.left = max(self.left - work, 0.0)
        if self._whole is not None:
            self._whole.spend(work)
