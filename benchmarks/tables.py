"""Markdown tables, as docs/results.md has them."""


def row(*cells):
    """Print one row. A float is a rate, and is shown as a percentage."""
    texts = (f"{100 * cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|---" + "|--:" * (len(cells) - 1) + "|")
