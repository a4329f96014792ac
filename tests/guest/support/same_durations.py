# SPDX-License-Identifier: GPL-2.0
"""usage: babeltrace2 --clock-cycles --no-delta TRACE | same_durations.py

Pairs the raw events of a trace, and checks that each pair has one latency event, and
each latency event one pair. The trace needs the contexts tid and irq_context.

The module reads its clock just after each raw event. So a duration is at most the time
from the first raw event to the latency event, and at least the time from whatever next
happened in the first one's context to the second. Prints the number of each kind.
"""
import collections
import re
import sys
import types

LINE = re.compile(r'\[0*(\d+)\] \S+ (\w+): \{ cpu_id = (\d+) \}, '
                  r'\{ tid = (\d+), irq_context = .*? = (\d) \) \}, (.*)')
FIELD = re.compile(r'(\w+) = (-?\d+\b|0x\w+|"[^"]*")')
PREEMPTED = 0, 256


def read():
    last = {}
    for line in sys.stdin:
        time, name, cpu, current, level, rest = LINE.match(line).groups()
        fields = {key: value.strip('"') if value[0] == '"' else int(value, 0)
                  for key, value in FIELD.findall(rest)}
        # A task can be preempted and moved between two probes of a call or of a request.
        by_task = level == '0' and re.search('syscall|block', name)
        event = types.SimpleNamespace(**fields, event=name, time=int(time), after=None, on=cpu,
                                      level=level, current=int(current),
                                      place=int(current) if by_task else (cpu, level))
        if not name.startswith('latency_'):
            if event.place in last:
                last[event.place].after = event.time
            last[event.place] = event
        if name == 'sched_switch' and event.prev_state not in PREEMPTED and event.prev_tid in last:
            last.pop(event.prev_tid).after = event.time
        yield event


def raw_pairs(events):
    """Gives (kind, task or None, first, second). The second of a latency event is None."""
    begun = {}

    def end(kind, key, event, task=None):
        if (kind, key) in begun:
            yield kind, task, begun.pop((kind, key)), event

    running = {}
    for it in events:
        name = it.event
        if name.startswith('latency_'):
            yield name.removeprefix('latency_'), None, it, None
        elif name in ('sched_waking', 'sched_wakeup_new') and it.tid != it.current:
            begun['wakeup', it.tid] = it
        elif name == 'sched_wakeup' and it.tid != it.current:
            # Before its CPU's first switch, it cannot be told whether the task is on it.
            if running.get(str(it.target_cpu), it.tid) == it.tid:
                begun.pop(('wakeup', it.tid), None)
        elif name == 'sched_switch':
            running[it.on] = it.next_tid
            if it.prev_tid and it.prev_state in PREEMPTED:
                begun['runnable', it.prev_tid] = it
            for kind in 'wakeup', 'runnable':
                yield from end(kind, it.next_tid, it, it.next_tid)
        elif name.startswith('syscall_entry_'):
            begun['syscall', it.current] = it
        elif name.startswith('syscall_exit_'):
            yield from end('syscall', it.current, it, it.current)
        elif name == 'timer_hrtimer_start':
            begun['timer', it.hrtimer] = it
        elif name == 'timer_hrtimer_expire_entry':
            yield from end('timer', it.hrtimer, it)
        elif name == 'block_rq_issue':
            begun['block', it.request] = it
        elif name == 'block_rq_complete' and not it.bytes_left:
            yield from end('block', it.request, it)
        elif name == 'block_bio_queue' and not it.has_requests:
            begun['block', it.bio] = it
        elif name == 'block_bio_complete':
            yield from end('block', it.bio, it)


def check(kind, task, first, second, latency):
    most, least = latency.time - first.time, second.time - (first.after or latency.time)
    if kind == 'timer':
        late = max(second.now - second.expires, 0)
        most, least = min(most, late), min(least, late)
        assert latency.tid == (first.current if first.level == '0' else 0), (first, latency)
    elif kind == 'syscall':
        assert (latency.name, latency.ret) == (first.event.split('_', 2)[2], second.ret), latency
    elif kind == 'block':
        assert latency.diskname == first.diskname, (first, latency)
    assert task in (None, latency.tid), (first, latency)
    assert least <= latency.duration <= most, (least, most, first, second, latency)


def main():
    events = list(read())
    # Pairs that reach beyond the marks began or ended while events were being switched.
    begin, finish = (it.time for it in events if it.event == 'mark')
    due, counts = {}, collections.Counter()
    for kind, task, first, second in raw_pairs(events):
        if second:
            missed = due.get((kind, second.place))
            assert not missed or not begin < missed[1].time < missed[2].time < finish, missed
            due[kind, second.place] = task, first, second
        elif pair := due.pop((kind, first.place), None):
            if pair[1].time > begin:
                check(kind, *pair, first)
                counts[kind] += 1
        else:
            assert not begin < first.time - first.duration < first.time < finish, first
    for missed in due.values():
        assert not begin < missed[1].time < missed[2].time < finish, missed
    print(*(f'{kind}={count}' for kind, count in sorted(counts.items())))


main()
