import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest, ExportLogsServiceResponse


class Receiver(HTTPServer):
    """Decodes real OTLP. Until `start`, it holds its port and refuses connections."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server_bind()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.env = {"OTEL_EXPORTER_OTLP_ENDPOINT": self.url, "OTEL_EXPORTER_OTLP_TIMEOUT": "1"}
        self.requests, self.replies, self.records, self.started = [], [], [], False

    def start(self):
        self.server_activate()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        self.started = True

    def values(self, key):
        return [attributes(record).get(key) for record in self.records]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = ExportLogsServiceRequest.FromString(
            gzip.decompress(body) if self.headers["Content-Encoding"] else body
        )
        self.server.requests.append((self.path, self.headers, request))
        status, kind, reply = self.server.replies.pop(0) if self.server.replies else ACCEPTED
        if (status, kind, reply) == ACCEPTED:
            self.server.records += request.resource_logs[0].scope_logs[0].log_records
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


ACCEPTED = (200, "application/x-protobuf", b"")


def attributes(holder):
    def plain(value):
        inner = getattr(value, value.WhichOneof("value"))
        return [plain(each) for each in inner.values] if value.HasField("array_value") else inner

    return {pair.key: plain(pair.value) for pair in holder.attributes}


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver
        if receiver.started:
            receiver.shutdown()


def test_command_text_goes_only_when_asked_for(world, stored, receiver):
    receiver.start()
    stored.blocked("rm -rf 顧客名簿", "`rm -rf 顧客名簿` would delete it")
    world.hookline("export", "--otlp", env=receiver.env)
    assert "顧客名簿".encode() not in receiver.requests[0][2].SerializeToString()
    assert "顧客名簿" not in world.hookline("export").stdout
    world.hookline("export", "--otlp", "--commands", "--again", env=receiver.env)
    assert receiver.values("hookline.command") == [None, "rm -rf 顧客名簿"]
    assert world.rows("export", "--commands")[0]["command"] == "rm -rf 顧客名簿"


def test_a_record_has_the_events_time_and_facts(world, stored, receiver):
    receiver.start()
    stored.blocked("git reset --hard")
    world.hookline("export", "--endpoint", receiver.url)
    (record,) = receiver.records
    assert record.time_unix_nano / 1e9 == pytest.approx(stored.time, abs=1e-3)
    assert (record.event_name, record.severity_text) == ("hookline.PreToolUse", "WARN")
    facts = attributes(record)
    assert (facts["session.id"], facts["hookline.outcome"]) == ("session-1", "block")
    assert facts["hookline.rules.name"] == ["guard"]
    resource = attributes(receiver.requests[0][2].resource_logs[0].resource)
    assert resource["service.name"] == "hookline" and resource["host.name"]


def test_the_standard_variables_are_followed(world, stored, receiver):
    receiver.start()
    stored.call("ls")
    env = receiver.env | {
        "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT": f"{receiver.url}/own/path",
        "OTEL_EXPORTER_OTLP_HEADERS": "x-team=a%20b",
        "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
        "OTEL_SERVICE_NAME": "audit",
        "OTEL_RESOURCE_ATTRIBUTES": "host.name=laptop-7",
    }
    for refusal in ({"OTEL_SDK_DISABLED": "true"}, {"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}):
        assert "OTEL_" in world.hookline("export", "--otlp", env=env | refusal, check=False).stderr
    world.hookline("export", "--otlp", env=env)
    ((path, headers, request),) = receiver.requests
    resource = attributes(request.resource_logs[0].resource)
    assert (path, headers["x-team"], headers["Content-Encoding"]) == ("/own/path", "a b", "gzip")
    assert (resource["service.name"], resource["host.name"]) == ("audit", "laptop-7")


def test_changed_files_are_flat_attributes(world, stored, receiver):
    receiver.start()
    stored.call("./tidy.sh", changes=[stored.change("notes.md", "a", "")])
    world.hookline("export", "--otlp", env=receiver.env)
    assert receiver.values("hookline.changes.deleted") == [None, [f"{world.project}/notes.md"]]
    assert receiver.values("hookline.changes.id") == [None, 7]


def test_nothing_is_lost_or_repeated_while_the_receiver_is_down(world, stored, receiver):
    for _ in range(150):
        stored.call("ls")
    down = world.hookline("export", "--otlp", env=receiver.env, check=False)
    assert down.returncode == 1 and "cannot be reached" in down.stderr
    receiver.start()
    receiver.replies = [ACCEPTED, (401, "text/plain", b""), (302, "text/plain", b""), (200, "text/html", b"Sign in")]
    for said in ("401 Unauthorized. 200 events went out", "302", "web page"):
        failed = world.hookline("export", "--otlp", env=receiver.env, check=False)
        assert failed.returncode == 1 and said in failed.stderr
    stored.event("Stop", after=-5000)
    for _ in range(2):
        world.hookline("export", "--otlp", env=receiver.env)
    assert receiver.values("hookline.id") == list(range(1, 302))


def test_retention_waits_for_a_receiver_that_is_down(world, stored, receiver):
    stored.time -= 100 * 86400
    stored.event("Stop", cwd=world.home)
    stored.blocked("git reset --hard")
    assert world.hookline("export", "--otlp", env=receiver.env, check=False).returncode == 1
    assert [row["outcome"] for row in world.rows("log", "--all")] == ["block"]
    receiver.start()
    world.write(world.places.user_config, "[journal]\nretention_days = 80\n")
    world.hookline("export", "--otlp", env=receiver.env)
    assert receiver.values("hookline.rules.name") == [["guard"]]
    assert world.rows("log", "--all") == []


def test_a_receiver_that_was_given_up_holds_nothing_back(world, stored, receiver):
    stored.event("Stop", after=-100 * 86400)
    world.hookline("export", "--otlp", env=receiver.env, check=False)
    stored.journal.query("UPDATE state SET value = json_set(value, '$.tried', ?)", stored.time + 69 * 86400)
    assert world.rows("log") == []


def test_an_address_without_a_scheme_is_refused(world):
    assert "must begin with https://" in world.hookline("export", "--endpoint", "127.0.0.1", check=False).stderr


def test_a_partial_refusal_is_told(world, stored, receiver):
    receiver.start()
    stored.call("ls")
    reply = ExportLogsServiceResponse(partial_success={"rejected_log_records": 1, "error_message": "too old"})
    receiver.replies = [(200, "application/x-protobuf", reply.SerializeToString())]
    done = world.hookline("export", "--otlp", env=receiver.env, check=False)
    assert done.returncode == 1 and "refused 1" in done.stderr and "too old" in done.stderr
    world.hookline("export", "--otlp", env=receiver.env)
    assert len(receiver.requests) == 1


def test_a_file_gets_what_it_does_not_have(world, stored):
    output = world.home / "監査 log.jsonl"
    stored.call("ls")
    world.hookline("export", "--output", output)
    with output.open("a") as file:
        file.write('{"cut sho')
    stored.event("Stop")
    world.hookline("export", "--output", output)
    lines = output.read_text().splitlines()
    assert [json.loads(lines[at])["event"] for at in (0, 1, 3)] == ["PreToolUse", "PostToolUse", "Stop"]
    assert len(lines) == 4 and output.stat().st_mode & 0o777 == 0o600


def test_what_since_passed_over_still_goes_later(world, stored):
    stored.event("SessionStart.startup")
    stored.event("Stop", after=3500)
    output = world.home / "out.jsonl"
    world.hookline("export", "--output", output, "--since", "10m")
    assert "SessionStart" not in output.read_text()
    world.hookline("export", "--output", output)
    assert "SessionStart" in output.read_text()


def test_other_repositories_go_only_with_all(world, stored):
    stored.event("Stop", cwd=world.home)
    assert (len(world.rows("export")), len(world.rows("export", "--all"))) == (0, 1)
