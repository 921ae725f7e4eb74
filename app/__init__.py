"""The pages and API, and the `seesay` command."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
"""Holds the packages, static/ and templates/, in a checkout and in an installation alike."""
