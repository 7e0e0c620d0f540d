"""Labels' names through renames, merges and their undoing. A name that stays keeps its code and colour."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sigsift.store.labels import NONE, PALETTE, Name
from sigsift.store.log import Entry


@dataclass
class Names:
    words: dict[str, int] = field(default_factory=dict)
    """A number for every text ever typed."""
    known: dict[str, Name] = field(default_factory=dict)
    """Before any restyling. A name that is out of use waits here, to come back as it was."""
    used: list[str] = field(default_factory=list)
    codes: int = 0
    renames: list[dict[str, Any]] = field(default_factory=list)
    styles: list[dict[str, Any]] = field(default_factory=list)
    undone: list[int] = field(default_factory=list)
    """Of `renames` and `styles`."""

    def listed(self) -> dict[str, Name]:
        """The names in use, oldest first."""
        changes: dict[int, dict[str, Any]] = {}
        undone = set(self.undone)
        for style in self.styles:
            if style["id"] not in undone:
                changes.setdefault(style["code"], {}).update(style["changes"])
        names = sorted(((text, self.known[text]) for text in self.used), key=lambda pair: pair[1].code)
        return {text: replace(name, **changes.get(name.code, {})) for text, name in names}

    def word(self, text: str | None) -> int:
        return NONE if text is None else self.words.setdefault(text, len(self.words))

    def use(self, texts: Iterable[str]) -> None:
        """Bring names into use. A new one gets the colour that fewest others have."""
        taken = Counter(name.colour for name in self.listed().values())
        for text in texts:
            if text not in self.known:
                self._coin(text, min(PALETTE, key=taken.__getitem__))
            taken[self.known[text].colour] += 1
            self.used.append(text)

    def _coin(self, text: str, colour: str) -> None:
        self.known[text] = Name(self.codes, colour)
        self.codes += 1

    def recount(self, statements: np.ndarray) -> None:
        """A name is in use while a statement that is not undone stands for it."""
        uses = np.bincount(statements["code"][statements["standing"]] + 1, minlength=self.codes + 1)
        self.used = [text for text, name in self.known.items() if uses[name.code + 1]]

    def restyle(self, id: int, text: str, changes: dict[str, str]) -> None:
        if text in self.known:
            self.styles.append({"id": id, "code": self.known[text].code, "changes": changes})

    def rename(self, entry: Entry) -> None:
        """Renaming to a name in use merges the two, and their notes. Call `resolve` next."""
        old, new, names = entry.detail["old"], entry.detail["new"], self.listed()
        if (merges := new in names) and old in names and names[old].note:
            note = "\n".join(filter(None, [names[new].note, names[old].note]))
            self.restyle(entry.id, new, {"note": note})
        rests_on = 0
        for each in self.in_force():
            if each["old"] == old or (each["new"] == old and not each["merges"]):
                rests_on = each["id"] if each["new"] == old else 0
        self.renames.append({"id": entry.id, "old": old, "new": new, "merges": merges, "rests_on": rests_on})

    def in_force(self) -> list[dict[str, Any]]:
        """An undone rename stays in force while somebody's further rename of its result does."""
        skipped = set(self.undone)
        for each in reversed(self.renames):
            if each["id"] not in skipped:
                skipped.discard(each["rests_on"])
        return [each for each in self.renames if each["id"] not in skipped]

    def resolve(self, statements: np.ndarray, id: int) -> None:
        """Give each statement the code of its text as renamed since, once rename `id` is made or undone."""
        changed = next(each for each in reversed(self.renames) if each["id"] == id)
        now = statements["word"].copy()
        for each in self.in_force():
            before = now[: np.searchsorted(statements["action"], np.int32(each["id"]))]
            before[before == self.word(each["old"])] = self.word(each["new"])
        texts, listed = list(self.words), self.listed()
        used = {texts[word] for word in np.unique(now[statements["standing"]]) if word != NONE}
        gone, come = sorted(listed.keys() - used), sorted(used - listed.keys())
        if len(gone) == len(come) == 1 and not changed["merges"]:
            self.known[come[0]] = self.known.pop(gone[0])
        self.used = [text for text in self.used if text not in gone]
        for text in [texts[word] for word in np.unique(now) if word != NONE]:
            if text not in self.known:  # it parts from its new name, which others have used since
                self.use([text])
                like = listed.get(changed["new"], self.known[text])
                self.known[text] = replace(self.known[text], note=like.note, remedy=like.remedy)
        codes = [self.known[text].code if text in self.known else NONE for text in texts]
        statements["code"] = np.array([*codes, NONE])[now]
        self.recount(statements)
