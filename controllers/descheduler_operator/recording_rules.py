"""The Prometheus series behind the utilization profiles' queries."""

from fakecp.api.meta import Object

CPU_PRESSURE = "descheduler:nodepressure:cpu:avg1m"
WORKERS = 'label_replace(kube_node_role{role="worker"}, "instance", "$1", "node", "(.+)")'
_MEMORY = 'label_replace(kube_node_status_allocatable{resource="memory"} > 0, "instance", "$1", "node", "(.+)")'
_USED = {
    "cpu": 'avg by (instance) (1 - rate(node_cpu_seconds_total{mode="idle"}[1m]))',
    "memory": f"1 - avg_over_time(node_memory_MemAvailable_bytes[1m]) / on(instance) {_MEMORY}",
}
BUSY = 0.7
"""Below this utilization pressure counts as zero: it then comes from pods' own limits."""


def rules() -> list[Object]:
    series, excesses = {}, []
    for resource, used in _USED.items():
        waiting = f"avg by (instance) (rate(node_pressure_{resource}_waiting_seconds_total[1m]))"
        pressure = f"({waiting} and descheduler:nodeutilization:{resource}:avg1m > {BUSY}) or {waiting} * 0"
        for measure, expression in (("utilization", used), ("pressure", pressure)):
            own, mean = (f"descheduler:{of}{measure}:{resource}:avg1m" for of in ("node", "averageworkers"))
            series[own] = expression
            series[mean] = f"avg({own} * on(instance) group_left(node) {WORKERS})"
            series[f"{own}:positivedeviation"] = f"clamp_min({own} - on() group_left() {mean}, 0)"
            excesses.append(f"{own}:positivedeviation ^ 2")
    calm = "descheduler:nodeutilization:cpu:avg1m and on() descheduler:averageworkersutilization:cpu:avg1m < 0.8"
    distance = "descheduler:node:ideal_point_positive_distance:avg1m"
    series |= {
        "descheduler:combined_utilization_and_pressure:avg1m": f"({calm}) or {CPU_PRESSURE}",
        distance: f"sqrt({' + '.join(excesses)})",
        "descheduler:node:linear_amplified_ideal_point_positive_distance:k3:avg1m": f"clamp_max(3 * {distance}, 1)",
    }
    return [{"record": name, "expr": expression} for name, expression in series.items()]
