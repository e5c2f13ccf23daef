"""Time idspace beside its peers: `python benchmarks/speed.py [CASE...]`. It needs the `bench` extra.

Inputs are simulated or random. The last column is the peer's time over ours.
"""

import sys
import tempfile
from contextlib import chdir

import speed_estimators
import speed_gallery
import speed_reading
import speed_search

CASES = {
    case.__name__: case
    for module in (speed_reading, speed_estimators, speed_search, speed_gallery)
    for case in module.CASES
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(CASES):
        sys.exit(f"no case {min(unknown)}: there are {', '.join(CASES)}")
    print("| Case | idspace | Peer | Peer's time | Speed |\n|---|--:|---|--:|--:|")
    for name in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            CASES[name]()
