"""The gallery: enrolled people, in one SQLite file."""

from idspace.gallery.gallery import Gallery
from idspace.gallery.results import Candidate, Change, Failure, Identification, Verification

__all__ = ["Candidate", "Change", "Failure", "Gallery", "Identification", "Verification"]
