"""The remedies by name."""

from sigsift.errors import SigSiftError

AUTOMATIC = "automatic"
REMEDIES = {
    AUTOMATIC: "Automatic mask",
    "keep": "Keep as it is",
    "discard": "Discard the observation",
    "channels": "Zap channels",
    "subints": "Zap sub-integrations",
    "cells": "Zap single cells",
    "notch": "Notch periodic interference",
}


def check_remedy(remedy: str) -> None:
    if remedy not in REMEDIES:
        raise SigSiftError(f"There is no remedy '{remedy}'. Choose from: {', '.join(REMEDIES)}.")
