"""Copies of the release that a test may damage."""

import json
import os
import shutil

TEX = "paper/CM_LRS_arXiv_Paper.tex"


def copy_release(release, target):
    """Every file is a link to the original until `rewrite` replaces it."""
    shutil.copytree(release.resolve(), target, copy_function=os.symlink)
    return target


def rewrite(path, change):
    before = path.read_bytes()
    after = change(before)
    assert after != before
    path.unlink()
    path.write_bytes(after)


def rewrite_lines(path, change):
    rewrite(path, lambda content: b"".join(change(content.splitlines(keepends=True))))


def rewrite_row(path, line, change):
    def changed(lines):
        row = json.loads(lines[line - 1])
        change(row)
        return [*lines[: line - 1], json.dumps(row).encode() + b"\n", *lines[line:]]

    rewrite_lines(path, changed)
