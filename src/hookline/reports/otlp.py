"""Records as OpenTelemetry logs, over HTTP. The SDK reads the `OTEL_*` variables."""

import logging
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import requests
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.logs import SeverityNumber
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import InMemoryLogRecordExporter, LogRecordExportResult, SimpleLogRecordProcessor
from opentelemetry.sdk.resources import OTELResourceDetector, Resource

from hookline import __version__
from hookline.redact import redact
from hookline.reports.export import ExportError, Send
from hookline.reports.words import counted
from hookline.storage.queries import Entry

_STANDARD_NAMES = {"session": "session.id", "uid": "log.record.uid"}
_SEVERITIES = dict.fromkeys(("block", "ask", "report", "denied", "failed", "invalid"), SeverityNumber.WARN)
_SEVERITIES["error"] = SeverityNumber.ERROR


def endpoint(base: str | None) -> str:
    """Where logs go, by the standard's order of precedence. Raises if the variables forbid what we would do."""
    env = os.environ
    if env.get("OTEL_SDK_DISABLED", "").strip().lower() == "true" or env.get("OTEL_LOGS_EXPORTER") == "none":
        raise ExportError("OTEL_SDK_DISABLED or OTEL_LOGS_EXPORTER switches export off. Nothing was sent.")
    protocol = env.get("OTEL_EXPORTER_OTLP_LOGS_PROTOCOL") or env.get("OTEL_EXPORTER_OTLP_PROTOCOL") or "http/protobuf"
    if protocol != "http/protobuf":
        raise ExportError(
            f"The OTLP protocol is set to {protocol}, and hookline speaks only http/protobuf. "
            "Set OTEL_EXPORTER_OTLP_LOGS_PROTOCOL to that, and OTEL_EXPORTER_OTLP_LOGS_ENDPOINT to match."
        )
    whole = None if base else env.get("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT")
    base = whole or base or env.get("OTEL_EXPORTER_OTLP_ENDPOINT") or "http://localhost:4318"
    if not base.lower().startswith(("http://", "https://")):
        raise ExportError(f"The receiver's address, {redact(base)}, must begin with https:// or http://.")
    return whole or base.rstrip("/").removesuffix("/v1/logs") + "/v1/logs"


@contextmanager
def to_collector(url: str) -> Iterator[Send]:
    # The SDK's own batching drops records when the receiver is down. So it only builds them, and we send each batch.
    built = InMemoryLogRecordExporter()
    defaults = {"service.name": "hookline", "service.version": __version__, "host.name": socket.gethostname()}
    provider = LoggerProvider(Resource.create(defaults).merge(OTELResourceDetector().detect()), shutdown_on_exit=False)
    provider.add_log_record_processor(SimpleLogRecordProcessor(built))
    logger = provider.get_logger("hookline", __version__)
    replies: list[requests.Response] = []
    session = requests.Session()
    session.hooks["response"].append(lambda reply, **_: replies.append(reply))
    exporter = OTLPLogExporter(url, session=session)
    logging.getLogger("opentelemetry.exporter").setLevel(logging.CRITICAL)

    def send(records: Sequence[Entry]) -> str | None:
        built.clear()
        replies.clear()
        for record in records:
            severity = _SEVERITIES.get(record["outcome"], SeverityNumber.INFO)
            logger.emit(
                timestamp=round(record["timestamp"] * 1e6) * 1000,
                severity_number=severity,
                severity_text=severity.name,
                event_name=f"hookline.{record['event']}",
                body=" ".join(filter(None, (record["agent"], record["event"], record["tool"], record["outcome"]))),
                attributes=_attributes(record),
            )
        result = exporter.export(built.get_finished_logs())
        if problem := _problem(result, replies[-1] if replies else None):
            raise ExportError(f"{redact(url)} {problem}.")
        return _complaint(replies[-1])

    try:
        yield send
    finally:
        exporter.shutdown()


def _problem(result: LogRecordExportResult, reply: requests.Response | None) -> str:
    """The SDK takes a redirect or a sign-in page for success, which would lose events."""
    if reply is None:
        return "cannot be reached: check the address, the certificate, and that the receiver is running"
    if reply.status_code >= 300 or result != LogRecordExportResult.SUCCESS:
        return f"answered {reply.status_code} {reply.reason}"
    if reply.headers.get("Content-Type", "").startswith("text/html") and reply.content:
        return "answered with a web page, so it is not an OTLP receiver"
    return ""


def _complaint(reply: requests.Response) -> str | None:
    """A receiver may take part of a batch. The standard forbids sending the rest again."""
    try:
        partial = ExportLogsServiceResponse.FromString(reply.content).partial_success
    except DecodeError:
        return None
    refused = partial.rejected_log_records
    return f"The receiver refused {counted(refused, 'event')} ({partial.error_message})." if refused else None


def _attributes(record: Entry) -> dict[str, Any]:
    """Flat values and lists, which every backend can search."""
    fields = {key: value for key, value in record.items() if key not in ("time", "timestamp", "rules")}
    for group in ("detail", "changes"):
        fields |= {f"{group}.{key}": value for key, value in (fields.pop(group) or {}).items()}
    for rule in record["rules"]:
        for key, value in rule.items():
            fields.setdefault(f"rules.{key}", []).append(value)
    return {
        _STANDARD_NAMES.get(key, f"hookline.{key}"): value for key, value in fields.items() if value not in (None, [])
    }
