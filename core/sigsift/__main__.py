"""`python -m sigsift`."""

from sigsift.cli import main

main(prog_name="sigsift")
