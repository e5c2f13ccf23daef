"""Names of people and sites."""

import unicodedata

from idspace.errors import InputError


def clean_name(name: str) -> str:
    """One spelling of a name, whether it comes from a folder on macOS or from a keyboard."""
    cleaned = unicodedata.normalize("NFC", name.strip())
    if not cleaned or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in cleaned):
        raise InputError(f"{name!r} cannot be a name: it is empty, or has control characters")
    return cleaned
