import http.client
import json
import sqlite3
import time
from contextlib import closing, contextmanager

import pytest

JSON = {"Content-Type": "application/json"}
TOKEN = "a-long-enough-secret"


@contextmanager
def served(torchrift, *flags):
    with torchrift.start("dashboard", "--port", 0, *flags) as process:
        port = int(process.stdout.readline().rpartition(":")[2].strip("/\n"))

        def request(path, headers=(), body=None, method=None):
            with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
                connection.request(method or ("POST" if body else "GET"), path, body, dict(headers))
                response = connection.getresponse()
                response.body = response.read()
                return response

        request.port = port
        try:
            yield request
        finally:
            process.terminate()


@pytest.mark.parametrize(
    ("path", "headers", "body", "status", "reason"),
    [
        ("/api/findings", {"Host": "example.com"}, None, 403, "Host"),
        ("/api/findings", {"Host": "127.0.0.1.example.com"}, None, 403, "Host"),
        ("/api/undo", {**JSON, "Origin": "http://example.com"}, "{}", 403, "Origin"),
        ("/api/undo", {"Content-Type": "text/plain"}, "{}", 415, "application/json"),
        ("/api/undo", JSON, "{", 400, "not JSON"),
        ("/api/undo", JSON, "[" * 5000, 400, "nested"),
        ("/api/undo", JSON, '{"ids": [1]}', 400, "ids"),
        ("/api/triage", JSON, '{"ids": ["zz"], "note": ""}', 404, "zz"),
        ("/api/findings?sort=id;--", {}, None, 400, "sort must be"),
        ("/api/findings?page=0", {}, None, 400, "page"),
        ("/api/findings?colour=red", {}, None, 400, "colour"),
        ("/api/findings/%ff", {}, None, 404, "no finding"),
        ("/api/campaigns/99", {}, None, 404, "no campaign"),
        ("/../torchrift.db", {}, None, 404, "no such page"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_its_reason(night, path, headers, body, status, reason):
    with served(night) as request:
        response = request(path, headers, body)
    assert response.status == status
    assert reason in json.loads(response.body)["error"]


def test_filters_take_text_as_text(night):
    with served(night) as request:

        def ids(query):
            return [
                row["id"] for row in json.loads(request(f"/api/findings?{query}").body)["findings"]
            ]

        everything = ids("")
        assert everything == [row["id"] for row in night.json("list")]
        assert ids("q=%3CIMG") == ids("operator=flip") == ids("kind=exception") == [night.flip]
        assert ids("route=kernel:kernels:flip%3Dflip&campaign=1&triage=untriaged") == [night.flip]
        assert ids("q=%25") == ids("status='%20OR%201--") == ids("version=1") == []
        assert ids("q=clone+WRONG") == ids("silent=true&operator=clone") == [night.clone]
        assert ids("silent=false") == [night.flip]
        assert ids("per_page=1&page=2") == everything[1:2]
        assert "script-src 'self'" in request("/").getheader("Content-Security-Policy")
        assert "in use" in night.run("dashboard", "--port", request.port, status=2).stderr


def test_bulk_triage_is_for_all_or_for_none(night):
    with served(night) as request:
        body = json.dumps({"ids": [night.clone, night.flip], "duplicate_of": night.flip})
        assert request("/api/triage", JSON, body).status == 400
    assert night.json("show", night.clone)["history"] == []


def test_a_token_guards_every_request(night):
    with served(night, "--token", TOKEN) as request:
        assert request("/").status == 401
        assert request("/api/findings", {"Authorization": f"Bearer {TOKEN}{TOKEN}"}).status == 401
        assert request("/api/findings", {"Authorization": f"Bearer {TOKEN}"}).status == 200
        cookie = request(f"/?token={TOKEN}").getheader("Set-Cookie").partition(";")[0]
        assert request("/app.js", {"Cookie": cookie}).status == 200


def test_two_dashboards_do_not_sign_each_other_out(night):
    with served(night, "--token", TOKEN) as first, served(night, "--token", TOKEN * 2) as second:
        signed = [first(f"/?token={TOKEN}"), second(f"/?token={TOKEN * 2}")]
        jar = dict(reply.getheader("Set-Cookie").partition(";")[0].split("=") for reply in signed)
        cookies = {"Cookie": "; ".join(map("=".join, jar.items()))}
        assert first("/app.js", cookies).status == second("/app.js", cookies).status == 200


def test_an_address_beyond_loopback_is_not_bound_without_a_token(night):
    error = night.run("dashboard", "--host", "0.0.0.0", "--port", 0, status=2).stderr
    assert "is not loopback, so it needs --token" in error


def test_no_suppressions_means_none_and_coverage_knows_every_family(night):
    with closing(sqlite3.connect(night.folder / "torchrift.db")) as database, database:
        database.execute("UPDATE findings SET title = 'Wrong shape for StackTransform'")
        database.execute("UPDATE cases SET symptom = json_set(symptom, '$.stage', 'layer-shape')")
    for flags, is_known in [((), True), (("--suppressions", ""), False)]:
        with served(night, *flags) as request:
            row = json.loads(request("/api/findings").body)["findings"][0]
            assert bool(row["suppressed"]) == is_known
            parts = json.loads(request("/api/coverage").body)["parts"]
    unused = {part["kind"] for part in parts if not part["by_route"]}
    assert unused >= {"flow", "pyro", "python", "model"}


def test_a_retest_shows_its_progress_while_it_runs(night):
    with closing(sqlite3.connect(night.folder / "torchrift.db")) as database, database:
        database.execute("UPDATE findings SET reproducer = 'import time; time.sleep(600)'")
    with served(night) as request, night.start("retest") as retest:
        row = {}
        while not row.get("seconds") or row["kind"] != "retest":
            assert retest.poll() is None
            time.sleep(0.2)
            row = json.loads(request("/api/campaigns").body)["campaigns"][0]
        retest.kill()
    assert (row["state"], row["replayed"]) == ("running", 0) and row["to_replay"] >= 2


def test_an_export_overwrites_only_an_earlier_one(night):
    for _ in range(2):
        night.run("dashboard", "--export", "site")
    assert "has other files" in night.run("dashboard", "--export", ".", status=2).stderr
