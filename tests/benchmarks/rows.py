"""The one row that every speed benchmark reports, and its printer: Markdown, a line as each result comes."""

from collections.abc import Iterable
from dataclasses import dataclass

HEADINGS = ("Task", "Input", "SigSift", "Ten times the input", "Alternative", "Its result", "Speed-up")


@dataclass(frozen=True)
class Result:
    """What one program did. Without `seconds`, `quality` says why, such as "not installed"."""

    seconds: float | None = None
    megabytes: float | None = None
    quality: str = ""

    def __str__(self):
        time = "" if self.seconds is None else duration(self.seconds)
        memory = "" if self.megabytes is None else f"{self.megabytes:,.0f} MB"
        return ", ".join(filter(None, (time, memory, self.quality)))


@dataclass(frozen=True)
class Row:
    task: str
    input: str
    ours: Result
    rival: str = "none"
    theirs: Result = Result()
    tenth_seconds: float | None = None
    """Our time on a tenth of the input, from which the growth follows."""

    def cells(self):
        growth = _ratio(self.ours.seconds, self.tenth_seconds)
        speed_up = _ratio(self.theirs.seconds, self.ours.seconds)
        return self.task, self.input, str(self.ours), growth, self.rival, str(self.theirs), speed_up


def print_table(title: str, rows: Iterable[Row]):
    """Give a generator, so that what is finished is shown even if the rest never is."""
    print(f"\n### {title}\n\n{_line(HEADINGS)}\n{_line(['---'] * len(HEADINGS))}", flush=True)
    for row in rows:
        print(_line(row.cells()), flush=True)


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def _ratio(above, below):
    return f"{above / below:.2f}x" if above and below else ""


def _line(cells):
    return "| " + " | ".join(" ".join(cell.replace("|", "/").split()) for cell in cells) + " |"
