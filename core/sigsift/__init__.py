"""Sort unknown radio signals into named groups."""
