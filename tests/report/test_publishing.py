import subprocess
import sys

import pytest

from cmlrs.errors import CmlrsError
from cmlrs.report.publishing import publishing
from tests.report.inspection import contents

# Publishes "new", and dies without any clean-up just before its n-th change to the file system.
KILLED = """
import os, sys
from pathlib import Path
from cmlrs.report.publishing import publishing

left = int(sys.argv[2])
def count(event, _):
    global left
    if event in ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "shutil.copyfile") and (left := left - 1) < 0:
        os._exit(9)
sys.addaudithook(count)
with publishing(Path(sys.argv[1])) as scratch:
    (scratch / "index.html").write_text("new")
"""


def publish(folder, **pages):
    with publishing(folder) as scratch:
        for name, text in pages.items():
            (scratch / f"{name}.html").write_text(text)


def test_a_new_site_replaces_our_files_and_keeps_other_peoples(tmp_path):
    folder = tmp_path / "site"
    publish(folder, index="old", stale="old")
    (folder / "notes").mkdir()
    (folder / "notes" / "mine.txt").write_text("keep")
    (folder / "link").symlink_to(tmp_path)
    publish(folder, index="new")
    assert (folder / "index.html").read_text() == "new" and not (folder / "stale.html").exists()
    assert (folder / "notes" / "mine.txt").read_text() == "keep" and (folder / "link").is_symlink()
    assert list(tmp_path.iterdir()) == [folder]


def test_a_folder_that_we_did_not_make_is_refused_and_untouched(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(CmlrsError, match="cmlrs did not make"):
        publish(tmp_path, index="new")
    with pytest.raises(CmlrsError, match="cannot be written"):
        publish(tmp_path / "index.html", index="new")
    assert list(contents(tmp_path).values()) == [b"mine"]


def test_a_file_of_the_users_is_not_replaced_by_a_new_page_of_its_name(tmp_path):
    publish(tmp_path / "site", index="old")
    (tmp_path / "site" / "about.html").write_text("mine")
    with pytest.raises(CmlrsError, match="its name is needed"):
        publish(tmp_path / "site", index="new", about="new")
    assert (tmp_path / "site" / "about.html").read_text() == "mine"


def test_a_failed_write_leaves_the_old_site(tmp_path):
    publish(tmp_path / "site", index="old")
    before = contents(tmp_path)
    with pytest.raises(CmlrsError, match="No space left"), publishing(tmp_path / "site") as scratch:
        (scratch / "index.html").write_text("ne")
        raise OSError(28, "No space left on device")
    assert contents(tmp_path) == before


def test_two_builds_of_one_folder_do_not_mix(tmp_path):
    with publishing(tmp_path / "site") as scratch:
        (scratch / "index.html").write_text("first")
        with pytest.raises(CmlrsError, match="another command"):
            publish(tmp_path / "site", index="second")
    assert (tmp_path / "site" / "index.html").read_text() == "first"


def test_after_a_kill_at_any_step_nothing_is_lost_and_the_next_build_completes(tmp_path):
    folder, step = tmp_path / "site", 0
    publish(folder, index="old")
    (folder / "CNAME").write_text("mine")
    while subprocess.run([sys.executable, "-c", KILLED, folder, str(step)]).returncode:
        survivor = folder if folder.exists() else tmp_path / ".site.cmlrs-old"  # between the two renames
        assert (survivor / "index.html").read_text() in ("old", "new")
        publish(folder, index="old")
        assert (folder / "CNAME").read_text() == "mine" and list(tmp_path.iterdir()) == [folder]
        step += 1
    assert step > 5
