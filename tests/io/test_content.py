import bz2
import io
import tarfile

import pytest

from idspace.errors import InputError
from idspace.io.content import TAR_SIGNATURE_OFFSET, check_signature, wrong_content


def tarred(tar_format):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w", format=tar_format) as archive:
        archive.addfile(tarfile.TarInfo("walk.csv"))
    return data.getvalue()


@pytest.mark.parametrize(
    ("data", "description"),
    [
        (bz2.compress(b"a walk"), "a bzip2 archive"),
        (tarred(tarfile.GNU_FORMAT), "a tar archive"),
        (tarred(tarfile.PAX_FORMAT), "a tar archive"),
        (b"MATLAB 5.0 MAT-file, Platform: posix", "a MATLAB file"),
        (b"{\\rtf1\\ansi", "rich text"),
    ],
    ids=["bzip2", "gnu-tar", "pax-tar", "matlab", "rtf"],
)
def test_a_file_is_named_alike_in_place_of_a_table_and_of_a_video(tmp_path, data, description):
    path = tmp_path / "walk"
    path.write_bytes(data)
    assert description in wrong_content(path, "a video")
    with pytest.raises(InputError, match=description):
        check_signature(path, text=True)


@pytest.mark.parametrize(
    "data",
    [
        b"MATLAB export\ntime,x\n",
        b"BZh1,ana,0.5\n",
        b"Custard".rjust(TAR_SIGNATURE_OFFSET + len("ustard")),
        b"0,1\n" * 20 + bytes(100),
    ],
    ids=["matlab", "bzip2", "tar", "padded"],
)
def test_text_that_resembles_a_signature_is_not_refused(tmp_path, data):
    path = tmp_path / "walk.csv"
    path.write_bytes(data)
    check_signature(path, text=True)
