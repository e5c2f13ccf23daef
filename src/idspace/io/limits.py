"""The largest input that is read. Each limit is far above real use and is checked before allocating."""

from idspace.errors import InputError

LIMITS = {
    "pixels": 120_000_000,  # of one image or frame
    "frames": 1_000_000,
    "joints": 1_000,
    "joint positions": 20_000_000,  # frames times joints
    "numbers in a vector": 65_536,
    "levels of nesting": 100,  # of a skeleton, or of folders
    "bytes of text": 512 * 2**20,
    "bytes of pickle": 512 * 2**20,  # unlike a .npy file, it is read whole
    "bytes of model": 2**30,
}


def check_limit(name: str, amount: float) -> None:
    """Refuse an `amount` that is over the limit called `name`."""
    if amount > LIMITS[name]:
        raise InputError(f"{amount:,.0f} {name}; the limit is {LIMITS[name]:,}")


def check_motion_size(frames: int, joints: int) -> None:
    """Refuse a motion of too many frames, joints or both together."""
    check_limit("frames", frames)
    check_limit("joints", joints)
    check_limit("joint positions", frames * joints)
