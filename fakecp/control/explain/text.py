"""A story as `fakecp why` prints it."""

from collections.abc import Iterator

from fakecp.api.meta import Object
from fakecp.control.explain.naming import Ref

SIBLINGS, WRITES, LINES = 10, 10, 12
"""So many are printed. The text says when there are more, and the JSON has them."""


def of(story: Object) -> str:
    sections = {
        "Also": story["otherCauses"],
        "Related": [f"{each['relation']}: {Ref.parse(each['id']).short}" for each in story["links"]],
        "Pods" if story["kind"] == "Node" else "Owns": list(_tree(story["tree"])),
        "Conditions": list(map(_condition, story["conditions"])),
        "Decisions": list(_decisions(story["decisions"])),
        "Events": [
            f"{_time(each)}  {each['type']} {each['reason']}: {each['message'].strip()}{_repeats(each)}"
            for each in story["events"]
        ],
        "Refused writes": [
            f"{_time(each)}  {each['user']} {each['request']}: {each['code']} {each['message']}{_repeats(each)}"
            for each in story["refusedWrites"]
        ],
        "Writes": list(_writes(story)),
    }
    told = (f"{title}:" + "".join(f"\n  {line}" for line in lines) for title, lines in sections.items() if lines)
    return "\n".join((story["cause"], *told))


def _time(entry: Object) -> str:
    return f"{entry['time'][:19]}Z" if entry["time"] else " " * 20


def _repeats(entry: Object) -> str:
    return f" (x{entry['count']})" if entry["count"] > 1 else ""


def _condition(condition: Object) -> str:
    said = ": ".join(filter(None, (condition["reason"], condition["message"])))
    return f"{condition['type']}={condition['status']}  {said}".rstrip()


def _tree(tree: list[Object]) -> Iterator[str]:
    for each in tree[:SIBLINGS]:
        state = each["state"] and f": {each['state']}"
        yield f"{Ref.parse(each['id']).short}{state}" + ("" if each["health"] == "healthy" else f" [{each['health']}]")
        yield from (f"  {line}" for line in _tree(each["tree"]))
    if rest := tree[SIBLINGS:]:
        yield f"... and {len(rest)} more, {sum(each['health'] == 'healthy' for each in rest)} of them healthy"


def _decisions(decisions: list[Object]) -> Iterator[str]:
    width = max((len(each["component"]) for each in decisions), default=0)
    for each in decisions:
        yield f"{_time(each)}  {each['component']:{width}}  {each['action']}: {each['summary']}{_repeats(each)}"
        yield from (f"    {line}" for line in each["lines"])


def _writes(story: Object) -> Iterator[str]:
    if len(story["writes"]) > WRITES:
        yield f"... {len(story['writes']) - WRITES} earlier ones are in the JSON"
    elif story["earlierWrites"]:
        yield "... earlier ones are no longer kept"
    for each in story["writes"][-WRITES:]:
        how = ", ".join(filter(None, (f"{each['verb']} {each['subresource']}".strip(), each["agent"])))
        yield f"{_time(each)}  {each['action']}" + (each["user"] and f" by {each['user']} ({how})")
        yield from (f"    {line}" for line in each["lines"][:LINES])
        if len(each["lines"]) > LINES:
            yield "    ... more in the JSON"
