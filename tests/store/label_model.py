"""What labels and clusters should be, in the plainest terms: a list of steps, read from the start."""

from collections import defaultdict
from dataclasses import dataclass, field


@dataclass
class Step:
    author: str
    labels: dict = field(default_factory=dict)
    """By item, a text or None."""
    origin: str = ""
    rename: tuple = ()
    merges: bool = False
    rests_on: "Step | None" = None
    run: int = 0
    moves: dict = field(default_factory=dict)
    """By item, its new cluster."""
    undone: bool = False


class Model:
    def __init__(self, count):
        self.count, self.steps = count, []
        self.undoable, self.redoable = defaultdict(list), defaultdict(list)

    def do(self, step):
        self.steps.append(step)
        self.undoable[step.author].append(step)
        self.redoable[step.author].clear()

    def undo(self, author):
        if self.undoable[author]:
            self.redoable[author].append(step := self.undoable[author].pop())
            step.undone = True

    def redo(self, author):
        if self.redoable[author]:
            self.undoable[author].append(step := self.redoable[author].pop())
            step.undone = False

    def in_force(self, step):
        """An undone rename holds while a further rename of its result does."""
        return not step.undone or any(self.in_force(later) for later in self.steps if later.rests_on is step)

    def replay(self):
        """Each item's (label, origin, author) or None; and the names, each with any rename that made it."""
        said, names = [None] * self.count, {}
        for step in filter(self.in_force, self.steps):
            for item, text in step.labels.items():
                said[item] = text and (text, step.origin, step.author)
                if text:
                    names.setdefault(text, None)
            if step.rename:
                old, new = step.rename
                said = [(new, *each[1:]) if each and each[0] == old else each for each in said]
                if old in names:
                    del names[old]
                    names[new] = names.get(new) if step.merges else step
        return said, names

    def rename(self, author, old, new):
        names = self.replay()[1]
        self.do(Step(author, rename=(old, new), merges=new in names, rests_on=names[old]))

    def clusters(self, run, found):
        moves = [step.moves for step in self.steps if step.run == run and not step.undone]
        return [next((m[item] for m in reversed(moves) if item in m), own) for item, own in enumerate(found)]
