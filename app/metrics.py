"""The service's state in Prometheus's format. docs/deploying.md lists the metrics."""

from collections.abc import Iterator
from itertools import accumulate

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from app.service import service
from worker.metrics import BOUNDS, COUNTS
from worker.queues import TAKES
from worker.scripts import BUSY, PHOTOS

metrics = Blueprint("metrics", __name__)


@metrics.get("/metrics")
def report() -> Response:
    registry = CollectorRegistry()
    registry.register(FromRedis())
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class FromRedis(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _gauges()
        counts = {
            tuple(field.decode().split()): float(n)
            for field, n in service().line.redis.hgetall(COUNTS).items()
        }
        for name, about, labels in (
            ("verdicts", "Final results.", ["verdict", "source"]),
            ("refusals", "Requests turned away for lack of room.", ["code"]),
        ):
            counter = CounterMetricFamily(f"seesay_{name}", about, labels=labels)
            for key in sorted(key for key in counts if key[0] == name):
                counter.add_metric(key[1:], counts[key])
            yield counter
        times = HistogramMetricFamily("seesay_stage_seconds", "Time per stage.", labels=["stage"])
        for stage in sorted(key[1] for key in counts if key[0] == "sum"):
            below = accumulate(counts.get(("bucket", stage, str(n)), 0) for n in range(len(BOUNDS) + 1))
            times.add_metric(
                [stage], list(zip([*map(str, BOUNDS), "+Inf"], below, strict=True)), counts["sum", stage]
            )
        yield times


def _gauges() -> Iterator[Metric]:
    redis, queues = service().line.redis, service().line.queues
    depth = GaugeMetricFamily("seesay_queue_depth", "Jobs waiting.", labels=["queue"])
    for label, queue in queues.named.items():
        depth.add_metric([label], len(queue))
    yield depth
    workers = GaugeMetricFamily("seesay_workers", "Workers that are ready.", labels=["queue"])
    ready = [worker["queue"] for worker in service().presence.workers() if "device" in worker]
    for name in TAKES:
        workers.add_metric([name], ready.count(name))
    yield workers
    yield GaugeMetricFamily("seesay_photos", "Photos stored.", redis.zcount(PHOTOS, redis.time()[0], "+inf"))
    yield GaugeMetricFamily("seesay_busy_photos", "Photos with work waiting or under way.", redis.hlen(BUSY))
    yield GaugeMetricFamily(
        "seesay_redis_bytes", "Memory used by Redis.", redis.info("memory")["used_memory"]
    )
