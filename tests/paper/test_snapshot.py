import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cmlrs.errors import CmlrsError, IncompleteError
from cmlrs.paper import snapshot as module
from cmlrs.paper.lock import Lock
from cmlrs.paper.snapshot import snapshot

FILES = {"eval/a.jsonl": b"{}\n" * 5000, "NOTICE": b"notice"}
BIG = {"corpus/big.htm": b"hello\n"}
BLOB = "ce013625030ba8dba906f756967f9e9ca394464a"  # `git hash-object` of it


def lock(repository="unused"):
    return Lock(
        repository, "abc", {k: hashlib.sha256(v).hexdigest() for k, v in FILES.items()}, dict.fromkeys(BIG, BLOB)
    )


def tar(members, top="cm-lrs-abc/"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(top + name)
            if isinstance(data, str):
                info.type, info.linkname, data = tarfile.SYMTYPE, data, b""
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("CMLRS_MIRROR", raising=False)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.paths.append(self.path)
            self.send_response(httpd.status)
            self.send_header("Content-Length", str(len(httpd.body)))
            self.end_headers()
            self.wfile.write(httpd.body[: httpd.cut])

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.body, httpd.status, httpd.cut, httpd.paths = tar(FILES | BIG | {"eval/run.py": b"x"}), 200, None, []
        httpd.url = f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield httpd
        httpd.shutdown()


def test_downloads_once_and_keeps_only_pinned_files(server, tmp_path, capsys):
    for _ in range(2):
        snapshot(tmp_path / "release", lock=lock(server.url))
    assert contents(tmp_path / "release") == FILES | BIG
    assert server.paths == ["/archive/abc.tar.gz"]
    assert "Downloading: 100%" in capsys.readouterr().err


def test_a_broken_download_keeps_nothing_and_the_next_one_completes(server, tmp_path):
    server.cut = 50
    with pytest.raises(IncompleteError, match="CMLRS_MIRROR"):
        snapshot(tmp_path / "release", lock=lock(server.url))
    assert not (tmp_path / "release").exists()
    server.cut = None
    assert contents(snapshot(tmp_path / "release", lock=lock(server.url)).folder) == FILES | BIG


def test_an_error_hides_the_mirrors_password(server, tmp_path):
    server.status = 404
    with pytest.raises(IncompleteError, match="answered 404") as caught:
        snapshot(tmp_path / "release", server.url.replace("//", "//me:secret@") + "/a?token=secret", lock())
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (tar(FILES | {"NOTICE": b"edited"}), "NOTICE: differs"),
        (tar(FILES | {"corpus/big.htm": b"edited"}), "big.htm: differs"),
        (tar({"NOTICE": b"notice"}), "eval/a.jsonl: is missing"),
        (tar(FILES | {"NOTICE": "eval/a.jsonl"}), "NOTICE: is missing"),
        (tar(FILES | {"../../escaped": b"x"}), "leaves its folder"),
        (tar(FILES | {"/escaped": b"x"}, top=""), "leaves its folder"),
        (tar(FILES | {"..\\..\\escaped": b"x"}), "leaves its folder"),
        (tar(FILES)[:60], "not a whole"),
        (b"<html>Sign in</html>", "not a whole"),
    ],
    ids=["changed", "changed-blob", "missing", "link", "dots", "absolute", "backslash", "cut", "page"],
)
def test_a_wrong_archive_is_refused(server, tmp_path, body, message):
    server.body = body
    with pytest.raises(CmlrsError, match=message):
        snapshot(tmp_path / "deep" / "release", server.url, lock())
    assert not any(contents(tmp_path).values())


def test_an_archive_past_the_limit_is_refused(server, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "MAX_ARCHIVE_BYTES", 5000)
    with pytest.raises(CmlrsError, match="larger than the limit"):
        snapshot(tmp_path / "release", server.url, lock())


def test_a_mirror_may_be_a_zip_a_tar_or_a_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, data in FILES.items():
            archive.writestr(f"top/{name}", data)
    (tmp_path / "a.tgz").write_bytes(tar(FILES, top="./"))
    for number, mirror in enumerate(["a.zip", "a.tgz", "0"]):
        assert contents(snapshot(tmp_path / str(number), str(tmp_path / mirror), lock()).folder) == FILES


def test_damage_is_named_and_restored_and_other_files_stay(server, tmp_path):
    folder = snapshot(tmp_path / "release", server.url, lock()).folder
    (folder / "NOTICE").write_bytes(b"edited")
    (folder / "eval/a.jsonl").unlink()
    (folder / "mine.txt").write_bytes(b"mine")
    restored = snapshot(folder, server.url, lock()).restored
    assert list(map(str, restored)) == ["NOTICE: differs from its pinned checksum", "eval/a.jsonl: is missing"]
    assert contents(folder) == FILES | BIG | {"mine.txt": b"mine"}


def test_the_real_release_matches_the_lock(release, tmp_path, cli, monkeypatch):
    monkeypatch.setenv("CMLRS_MIRROR", str(release))
    monkeypatch.setenv("CMLRS_RELEASE", str(tmp_path / "release"))
    assert cli("snapshot").exit_code == 0
    assert len(list((tmp_path / "release/eval").glob("*/*.jsonl"))) == 100
