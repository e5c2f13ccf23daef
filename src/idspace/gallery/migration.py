"""Bringing a gallery of an earlier format up to date."""

from idspace.gallery.contents import Contents
from idspace.gallery.store import FORMAT_VERSION, Store


def upgraded(store: Store) -> Contents:
    """The contents of `store`, in the present format. If it had another, it now needs training.

    Format 1 has the same samples. Its models are of another shape, and it has no layouts.
    """
    contents = Contents(store)
    if store.version < FORMAT_VERSION:
        store.upgrade_tables()
        contents.forget_model()
        for observation in contents.observations():
            samples = observation.samples
            store.write(observation.row._replace(digest=samples.digest(), layout=samples.layout))
    return contents
