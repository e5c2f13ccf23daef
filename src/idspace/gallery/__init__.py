"""The gallery: enrolled people, in one SQLite file."""

from idspace.errors import Failure
from idspace.gallery.gallery import Gallery
from idspace.gallery.results import Candidate, Change, Identification, Verification

__all__ = ["Candidate", "Change", "Failure", "Gallery", "Identification", "Verification"]
