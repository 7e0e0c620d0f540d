"""Which profiles of a fold hold interference, what to do about them, and what that does to the pulse."""
