"""Writers. Each leaves a whole file or none, and overwrites nothing unasked."""
