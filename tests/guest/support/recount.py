# SPDX-License-Identifier: GPL-2.0
"""usage: recount.py TRACE

Works out from Babeltrace's text what `ktrail report --json` must say about a
trace without loss, and compares. Only percentiles may differ, by 2%.
"""
import collections
import json
import math
import pathlib
import re
import subprocess
import sys

Event = collections.namedtuple('Event', 'time name cpu text')
LINE = re.compile(r'\[(\d+)\] (?:\S+ )?(\S+): \{ cpu_id = (\d+) \}(.*)')
VECTORS = 'HI TIMER NET_TX NET_RX BLOCK IRQ_POLL TASKLET SCHED HRTIMER RCU'.split()
ASLEEP = 5


def read(trace):
    run = subprocess.run(['babeltrace2', '--clock-cycles', '--no-delta', trace],
                         capture_output=True, check=True)
    assert not run.stderr, run.stderr
    for line in run.stdout.decode(errors='replace').rstrip('\n').split('\n'):
        time, name, cpu, text = LINE.match(line).groups()
        yield Event(int(time), name, int(cpu), text)


def field(event, name):
    """The last, because the payload follows the contexts."""
    return int(re.findall(rf'\b{name} = (?:\([^)]*= )?(-?\w+)', event.text)[-1], 0)


def says_asleep(event):
    return event.name == 'lttng_statedump_process_state' and field(event, 'status') == ASLEEP


def first_run_began(events, start, switch, unknown):
    """The run that `switch` ends is unknown up to an event that seems to deny it."""
    assert not unknown or any(
        event.time == start + unknown < switch.time
        and (event.name.startswith('sched_wak') or says_asleep(event))
        and field(event, 'tid') == field(switch, 'prev_tid') for event in events), (switch, unknown)
    return start + unknown


def runs(events, report):
    """(cpu, tid, from, until), from the start to the stop."""
    start, stop = bounds(report)
    unknown = {row['cpu']: row['unknown_ns'] for row in report['cpus']}
    switches = collections.defaultdict(list)
    for event in events:
        if event.name == 'sched_switch' and start <= event.time <= stop:
            switches[event.cpu].append(event)
    for cpu, own in switches.items():
        began = first_run_began(events, start, own[0], unknown[cpu])
        times = [began] + [e.time for e in own] + [stop]
        tids = [field(own[0], 'prev_tid')] + [field(e, 'next_tid') for e in own]
        yield from ((cpu, *run) for run in zip(tids, times, times[1:]))


def with_tasks(events):
    current = {}
    for event in reversed(events):
        if event.name == 'sched_switch':
            current[event.cpu] = field(event, 'prev_tid')
    for event in events:
        yield event, current.get(event.cpu)
        if event.name == 'sched_switch':
            current[event.cpu] = field(event, 'next_tid')


def check_spread(row, times):
    times = sorted(times)
    assert (row['timed'], row['total_ns'] or 0) == (len(times), sum(times)), row
    assert sum(bar['count'] for bar in row['histogram']) == len(times)
    for percent in (50, 90, 99) if times else ():
        exact = times[math.ceil(len(times) * percent / 100) - 1]
        assert abs(row[f'p{percent}_ns'] - exact) <= exact * 0.02, (row, exact)
    assert row['max_ns'] == max(times, default=None)


def bounds(report):
    start = report['trace']['start_ns'] + report['trace']['from_ns']
    return start, start + report['trace']['duration_ns']


def is_timed(report, since, until):
    """Events also trickle in while a session starts and stops. They are only counted."""
    start, stop = bounds(report)
    return start <= since and until <= stop


def stated_bounds(trace):
    text = next(pathlib.Path(trace).rglob('metadata')).read_text(errors='replace')
    return tuple(map(int, re.findall(r'kept_\d+ = "(\d+) (?:start|stop)"', text)))


def check_cpu_time(events, report):
    by_task, by_cpu = collections.Counter(), collections.Counter()
    for cpu, tid, start, end in runs(events, report):
        by_cpu[cpu, 'busy_ns' if tid else 'idle_ns'] += end - start
        by_task[tid] += end - start
    del by_task[0]
    # A task that ran only after the stop has a row, and no time.
    assert {row['tid']: row['cpu_ns'] for row in report['tasks'] if row['cpu_ns']} == by_task
    for row in report['cpus']:
        own = [e.name for e in events if e.cpu == row['cpu']]
        assert (row['events'], row['switches']) == (len(own), own.count('sched_switch'))
        for key in 'busy_ns', 'idle_ns':
            assert row[key] == by_cpu[row['cpu'], key], row
    return len(by_task)


def check_wakeups(events, report):
    woken, running, seen_off_cpu, waits = {}, set(), set(), []
    start, stop = bounds(report)
    has_waking = any(event.name == 'sched_waking' for event in events)
    for event in events:
        if not start <= event.time <= stop:
            continue
        if event.name == 'sched_wakeup' and has_waking and field(event, 'tid') not in seen_off_cpu:
            # If its sched_waking came before the start, the wait cannot be timed.
            continue
        if says_asleep(event):
            seen_off_cpu.add(field(event, 'tid'))
        elif event.name.startswith('sched_wak') and field(event, 'tid') not in running:
            woken.setdefault(field(event, 'tid'), event.time)
        elif event.name == 'sched_switch':
            leaves, comes = field(event, 'prev_tid'), field(event, 'next_tid')
            running = running - {leaves} | {comes}
            seen_off_cpu.add(leaves)
            woken.pop(leaves, None)
            if comes in woken:
                waits.append((event.time - woken.pop(comes), comes))
    check_spread(report['wakeup_latency'], [wait for wait, _ in waits])
    worst = sorted(waits, key=lambda wait: -wait[0])[:50]
    assert [(row['latency_ns'], row['tid']) for row in report['wakeups']] == worst
    return len(waits)


def check_calls(events, report):
    counts, errors = collections.Counter(), collections.Counter()
    times, entered = collections.defaultdict(list), {}
    for event, tid in with_tasks(events):
        edge, _, name = event.name.partition('syscall_')[2].partition('_')
        task = tid or f'CPU {event.cpu}'
        if edge == 'entry':
            counts[name] += 1
            entered[task] = name, event.time
        elif edge == 'exit':
            began, since = entered.pop(task, (None, None))
            if name == 'unknown' and field(event, 'id') == -1:
                name = 'rt_sigreturn'
            else:
                errors[name] += -4096 < field(event, 'ret') < 0
            if began == name and is_timed(report, since, event.time):
                times[name].append(event.time - since)
    rows = {row['name']: row for row in report['syscalls']}
    for name, count in counts.items():
        assert (rows[name]['count'], rows[name]['errors']) == (count, errors[name]), name
        check_spread(rows[name], times[name])
    return sum(counts.values())


def check_interrupts(events, report):
    """Each moment belongs to the innermost interrupt of its CPU."""
    stacks, last = collections.defaultdict(list), {}
    counts, totals = collections.Counter(), collections.Counter()
    for event in events:
        match = re.fullmatch(r'(?:irq_(handler|softirq)|x86_irq_vectors_(.*))_(entry|exit)',
                             event.name)
        if not match:
            continue
        stack = stacks[event.cpu]
        if stack:
            stack[-1][1] += event.time - last[event.cpu]
        last[event.cpu] = event.time
        if match[3] == 'exit':
            if stack:
                name, own, since = stack.pop()
                totals[name] += own * is_timed(report, since, event.time)
            continue
        if match[1] == 'handler':
            handler = re.search(r'\bname = "(.*)"', event.text)[1]
            name = f'irq {field(event, "irq")} {handler}'
        elif match[1] == 'softirq':
            name = f'softirq {VECTORS[field(event, "vec")]}'
        else:
            name = f'irq {match[2]}'
        counts[name] += 1
        stack.append([name, 0, event.time])
    assert ({row['name']: (row['count'], row['total_ns'] or 0) for row in report['interrupts']}
            == {name: (counts[name], totals[name]) for name in counts})
    return sum(counts.values())


def check_writes(events, report):
    issued, times, size = {}, [], 0
    for event in events:
        if event.name == 'block_rq_issue' and field(event, 'rwbs') & 1:
            issued[field(event, 'sector')] = event.time
            size += field(event, 'bytes')
        elif event.name == 'block_rq_complete' and field(event, 'rwbs') & 1:
            times.append(event.time - issued.pop(field(event, 'sector')))
    row, = (row for row in report['block'] if row['operation'] == 'write')
    assert (row['name'], row['count'], row['bytes']) == ('loop0', len(times), size), row
    check_spread(row, times)
    return len(times)


def main(trace):
    events = list(read(trace))
    report = json.loads(subprocess.check_output(['ktrail', 'report', '--json', trace]))
    assert report['trace']['events'] == len(events)
    assert bounds(report) == (stated_bounds(trace) or (events[0].time, events[-1].time))
    for check in check_cpu_time, check_wakeups, check_calls, check_interrupts, check_writes:
        count = check(events, report)
        print(check.__name__, count)
        assert count >= 3, 'too few to prove anything'


if __name__ == '__main__':
    main(sys.argv[1])
