"""OpenTelemetry spans: one for each segment of a run, and under it one for each step. They hold no user's value."""

import functools
from importlib.metadata import version

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import StatusCode, Tracer, set_span_in_context

from treadle.sdk.journal import Record
from treadle.sdk.services import NANOS
from treadle.store.runs import RunRow

MOST_STEP_SPANS = 1000
"""For one segment. A long loop would otherwise cost more to trace than to run."""


@functools.cache
def _tracer() -> Tracer:
    """Not the global provider, through which libraries would export prompts and URLs."""
    resource = Resource.create({"service.version": version("treadle")})
    if str(resource.attributes["service.name"]).startswith("unknown_service"):
        resource = resource.merge(Resource({"service.name": "treadle"}))
    provider = TracerProvider(resource=resource)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    return provider.get_tracer("treadle")


class SegmentTrace:
    def __init__(self, row: RunRow) -> None:
        self._run_id, self._steps = row.id, 0
        attributes: dict[str, str | int] = {
            "treadle.run.id": row.id,
            "treadle.run.epoch": row.epoch,
            "user.id": row.owner,
        }
        if row.version is not None:
            attributes |= {"treadle.agent.id": row.agent, "treadle.agent.version": row.version}
        self._span = _tracer().start_span("run", Context(), attributes=attributes)
        self._parent = set_span_in_context(self._span, Context())

    def add_step(self, record: Record, status: str) -> None:
        self._steps += 1
        if self._steps > MOST_STEP_SPANS or not self._span.is_recording():
            return
        attributes: dict[str, str | int] = {
            "treadle.run.id": self._run_id,
            "treadle.step.node": record.node or "",
            "treadle.step.scope": record.scope,
            "treadle.step.firing": record.firing or 0,
            "treadle.step.status": status,
        }
        started = int(record.data.get("started", record.at) * 1e9)
        span = _tracer().start_span(f"step {record.node}", self._parent, attributes=attributes, start_time=started)
        if status != "succeeded":
            span.set_status(StatusCode.ERROR)
        span.end(int(record.at * 1e9))

    def end(self, status: str, cost: int) -> None:
        self._span.set_attributes(
            {"treadle.run.status": status, "treadle.run.steps": self._steps, "treadle.run.cost_usd": cost / NANOS}
        )
        if status == "failed":
            self._span.set_status(StatusCode.ERROR)
        self._span.end()
