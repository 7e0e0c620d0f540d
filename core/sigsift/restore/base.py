"""What every restoration method provides."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sigsift.progress import Progress
from sigsift.restore.beam import Beam


@dataclass(frozen=True)
class Restorer:
    title: ClassVar[str] = ""
    version: ClassVar[int] = 1
    """Raised whenever the results change, which retires what is cached."""

    def sky(self, dirty: np.ndarray, beam: Beam, progress: Progress) -> np.ndarray:
        """Flux per pixel, shaped like `dirty`, which is float32, peaks at 1, and is 0 where it is blank."""
        raise NotImplementedError

    def cautions(self, beam: Beam) -> list[str]:
        """What the user should know about this method on this beam."""
        return []
