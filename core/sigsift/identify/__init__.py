"""From a few names to every item: spreading, review, scoring and trained models."""
