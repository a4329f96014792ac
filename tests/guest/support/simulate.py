# SPDX-License-Identifier: GPL-2.0
"""usage: simulate.py SEED...

Simulates a schedule for each seed, and records it as the module would under a scope,
a filter, losses and a stop, with or without statements. Every figure of `ktrail why`
and `ktrail report` must then be the true one, or be marked as unknown or partial.
"""
import collections
import json
import random
import shutil
import subprocess
import sys

from own_trace import START, STRING, Field, Packet, Trace, integer, text_array

CPUS, STEPS = 3, 700
CALLS = 'read', 'futex', 'fsync', 'write'
STATES = 'running', 'runnable', 'asleep'
BEGIN, STOP, SCOPE, SCOPE_PID, SCOPE_CPU, FILTER_TEXT, ENABLE = range(1, 8)
Span = collections.namedtuple('Span', 'state start end call waker cpu')
Case = collections.namedtuple('Case', 'stated scope filter gaps pause window')


def fields(text):
    kinds = {'$': lambda name: text_array(name, 16), '"': lambda name: Field(STRING, name),
             '#': lambda name: integer(name, 64)}
    return [kinds[w[0]](w[1:]) if w[0] in kinds else integer(w) for w in text.split()]


TYPES = {name: fields(text) for name, text in {
    'sched_switch': '$prev_comm prev_tid prev_state $next_comm next_tid',
    'sched_waking': '$comm tid target_cpu',
    'sched_wakeup': '$comm tid target_cpu',
    'sched_wakeup_new': '$comm tid target_cpu',
    'sched_migrate_task': '$comm tid dest_cpu',
    'sched_process_fork': '$parent_comm parent_tid $child_comm child_tid child_pid',
    'sched_process_exit': '$comm tid',
    'irq_handler_entry': 'irq "name', 'irq_handler_exit': 'irq',
    'irq_softirq_entry': 'vec', 'irq_softirq_exit': 'vec',
    'timer_hrtimer_expire_entry': '#hrtimer', 'timer_hrtimer_expire_exit': '#hrtimer',
    'block_rq_complete': 'dev #request',
    'scope_task': 'tid in_scope', 'scope_waker': 'tid irq_context waker_tid $waker_comm',
    **{f'syscall_entry_{call}': 'fd' for call in CALLS},
    **{f'syscall_exit_{call}': 'ret' for call in CALLS},
}.items()}

# The events that each filter applies to, and whether it keeps one.
FILTERS = {
    'switch': (['sched_switch'], lambda values: 'task1' in values),
    'wake': (['sched_waking', 'sched_wakeup'], lambda values: values[1] % 2),
    'exit': ([f'syscall_exit_{call}' for call in CALLS], lambda values: values[0] < 0),
    'calls': ([name for name in TYPES if name.startswith('syscall')],
              lambda values: values[0] % 2),
}


class Task:
    def __init__(self, tid, name, inside, now):
        self.tid, self.name, self.inside = tid, name, inside
        self.state, self.since, self.cpu, self.call = 'asleep', now, 0, None
        self.born, self.died, self.spans = now, None, []

    def enter(self, state, now, waker=None):
        call = self.call and self.state == 'asleep' and self.call[0] or None
        self.spans.append(Span(self.state, self.since, now, call, waker, self.cpu))
        self.state, self.since = state, now


class Machine:
    """The truth, and in `events` what a recording with the case's scope holds."""

    def __init__(self, case):
        self.case, self.now, self.events, self.calls = case, START, [], []
        self.idle = Task(0, 'swapper', False, 0)
        self.tasks = [Task(tid, f'task{tid}', tid < 5, START) for tid in range(1, 9)]
        self.current = [self.idle] * CPUS
        self.holders = [[(START, 0)] for _ in range(CPUS)]
        self.waits = []
        for task in self.tasks:
            self.member_event(0, task)
        for _ in range(STEPS):
            self.now += random.choice([1000, 20_000, 300_000])
            self.step(random.randrange(CPUS))
        self.now += 1000
        for task in self.living():
            task.enter('dead', self.now)
            if task.call:
                self.calls.append((task.tid, *task.call, None))

    def living(self, state=None):
        return [t for t in self.tasks if t.state != 'dead' and state in (None, t.state)]

    def emit(self, cpu, name, *values, subject=None, always=False):
        self.now += random.randint(1, 3000)
        scope = self.case.scope
        if scope == 'cpus' and cpu == 2:
            return
        if (scope in (None, 'cpus') or always or self.current[cpu].inside or
                (subject and subject.inside)):
            self.events.append((self.now, cpu, name, values))

    def states_members(self):
        return self.case.stated and self.case.scope in ('follow', 'cgroup')

    def member_event(self, cpu, task, moved=False):
        if self.states_members() and (task.inside or moved):
            self.emit(cpu, 'scope_task', task.tid, task.inside, always=True)

    def switch(self, cpu, state):
        prev = self.current[cpu]
        queue = [task for task in self.living('runnable') if task.cpu == cpu]
        # A CPU that idles beside a runnable task is throttling it.
        following = random.choice(queue) if queue and random.random() < 0.85 else self.idle
        if following is prev:
            return
        bits = {'runnable': random.choice([0, 256]), 'asleep': random.choice([1, 2]), 'dead': 16}
        self.emit(cpu, 'sched_switch', prev.name, prev.tid, bits[state], following.name,
                  following.tid, subject=following)
        self.holders[cpu].append((self.now, following.tid))
        self.current[cpu] = following
        if prev.tid:
            prev.enter(state, self.now)
            prev.died = self.now if state == 'dead' else None
        if following.tid:
            if following.spans[-1].state == 'asleep':
                self.waits.append((following.tid, following.since, self.now))
            following.enter('running', self.now)
            self.member_event(cpu, following)
            self.leave_call(cpu)

    def enter_call(self, cpu):
        name = random.choice(CALLS)
        self.emit(cpu, f'syscall_entry_{name}', random.randrange(9))
        self.current[cpu].call = name, self.now

    def leave_call(self, cpu):
        task = self.current[cpu]
        if task.call:
            self.emit(cpu, f'syscall_exit_{task.call[0]}', random.randint(-2, 9))
            self.calls.append((task.tid, *task.call, self.now))
            task.call = None

    def wake(self, cpu, waker):
        if not self.living('asleep'):
            return
        task, current = random.choice(self.living('asleep')), self.current[cpu]
        self.emit(cpu, 'sched_waking', task.name, task.tid, task.cpu, subject=task)
        task.enter('runnable', self.now, waker)
        if self.states_members() and task.inside:
            self.emit(cpu, 'scope_waker', task.tid, 0 if waker[0] == 'task' else 2, current.tid,
                      current.name, always=True)
        if random.random() < 0.3:
            self.migrate(cpu, task)
        self.emit(cpu, 'sched_wakeup', task.name, task.tid, task.cpu, subject=task)

    def migrate(self, cpu, task):
        task.cpu = random.randrange(CPUS)
        self.emit(cpu, 'sched_migrate_task', task.name, task.tid, task.cpu, subject=task)

    def interrupt(self, cpu):
        kind = random.choice(['irq', 'timer', 'disk'])
        self.emit(cpu, 'irq_handler_entry', 9, 'device')
        self.holders[cpu].append((self.now, None))
        if kind == 'timer':
            self.emit(cpu, 'timer_hrtimer_expire_entry', 64)
        if kind == 'disk':
            self.emit(cpu, 'block_rq_complete', 1, 64)
        self.wake(cpu, (kind, None))
        if kind == 'timer':
            self.emit(cpu, 'timer_hrtimer_expire_exit', 64)
        self.emit(cpu, 'irq_handler_exit', 9)
        self.holders[cpu].append((self.now, self.current[cpu].tid))

    def fork(self, cpu, parent):
        # The lowest free id is taken, so ids are soon used again.
        tid = min(set(range(1, 99)) - {task.tid for task in self.living()})
        child = Task(tid, f'child{len(self.tasks)}', parent.inside, 0)
        self.emit(cpu, 'sched_process_fork', parent.name, parent.tid, child.name, tid, tid)
        child.born = child.since = self.now
        child.cpu = random.randrange(CPUS)
        self.tasks.append(child)
        self.member_event(cpu, child)
        self.emit(cpu, 'sched_wakeup_new', child.name, tid, child.cpu)
        child.enter('runnable', self.now, ('task', parent.tid))

    def step(self, cpu):
        task, roll = self.current[cpu], random.randrange(100)
        if roll < 25:
            self.interrupt(cpu)
        elif roll < 30 and self.living('runnable'):
            self.migrate(cpu, random.choice(self.living('runnable')))
        elif roll < 50 or not task.tid:
            self.switch(cpu, 'runnable')
        elif roll < 65:
            self.enter_call(cpu)
            self.wake(cpu, ('task', task.tid))
            self.leave_call(cpu)
        elif roll < 92:
            self.enter_call(cpu)
            self.switch(cpu, 'asleep')
        elif roll < 95:
            self.fork(cpu, task)
        elif roll < 98 and task.tid > 1:
            self.emit(cpu, 'sched_process_exit', task.name, task.tid)
            self.switch(cpu, 'dead')
        elif self.case.scope == 'cgroup':
            moved = random.choice(self.living())
            moved.inside = not moved.inside
            self.member_event(cpu, moved, moved=True)

    def spans(self, tid):
        return [span for task in self.tasks if task.tid == tid for span in task.spans]

    def time_in(self, tid, start, end, **wanted):
        return sum(overlap(span.start, span.end, start, end) for span in self.spans(tid)
                   if all(getattr(span, key) == value for key, value in wanted.items()))

    def time_held(self, cpu, holder, start, end):
        log = self.holders[cpu] + [(self.now, None)]
        return sum(overlap(since, until, start, end)
                   for (since, who), (until, _) in zip(log, log[1:]) if who == holder)


def overlap(a, b, start, end):
    return max(0, min(b, end) - max(a, start))


def statements_of(case, ids, pause, end):
    result = []
    if case.scope:
        result.append((START - 9, {'follow': 1, 'cgroup': 2, 'cpus': 0}[case.scope], SCOPE, 0, ''))
    if case.scope == 'follow':
        result += [(START - 9, tid, SCOPE_PID, 0, '') for tid in range(1, 5)]
    if case.scope == 'cpus':
        result += [(START - 9, cpu, SCOPE_CPU, 0, '') for cpu in (0, 1)]
    if case.filter:
        result.append((START - 5, 1, FILTER_TEXT, 0, case.filter))
        result += [(START - 5, 1, ENABLE, ids[name], '') for name in FILTERS[case.filter][0]]
    times = [START, *pause, end]
    return result + [(time, 0, (BEGIN, STOP)[i % 2], 0, '') for i, time in enumerate(times)]


def record(machine, directory):
    def some_period():
        start = random.randrange(START + 10**6, machine.now - 6 * 10**6)
        return start, start + random.randrange(5 * 10**6)

    def open_packet(cpu, time):
        stream = trace.streams.setdefault(cpu, {'number': 0, 'lost': 0})
        stream.update(packet=Packet(False), begin=time, time=time)

    def close_packet(cpu, time, lost=0):
        trace.streams[cpu]['time'] = time
        trace.close(cpu, lost)
        open_packet(cpu, time)

    case = machine.case
    names = [name for name in TYPES if case.stated or not name.startswith('scope_')]
    ids = {name: id for id, name in enumerate(names)}
    pause = some_period() if case.pause else ()
    trace = Trace(directory, False, 2, [], [(ids[name], name, TYPES[name]) for name in names],
                  statements=statements_of(case, ids, pause, machine.now) if case.stated else ())
    filtered, passes = FILTERS.get(case.filter, ([], None))
    for cpu in range(2 if case.scope == 'cpus' else CPUS):
        open_packet(cpu, START)
        close_packet(cpu, START)
        gap, lost = some_period() if case.gaps and cpu else (0, 0), 0
        for time, on, name, values in machine.events:
            if (on != cpu or (name in filtered and not passes(values)) or
                    (pause and pause[0] <= time < pause[1])):
                continue
            if gap[0] <= time < gap[1]:
                lost += 1
                continue
            if lost:
                close_packet(cpu, gap[1], lost)
                lost = 0
            trace.event(time, cpu, name, values)
        close_packet(cpu, machine.now, lost)


class Check:
    def __init__(self, machine, directory):
        case = machine.case
        self.machine, self.counts = machine, collections.Counter()
        self.is_clean = case.stated and not (case.scope or case.filter or case.gaps or case.pause)
        window = []
        if case.window:
            start = random.randrange(START + 10**6, (START + machine.now) // 2)
            end = random.randrange(start + 2 * 10**7, machine.now - 10**6)
            window = ['--from', f'@{start}ns', '--to', f'@{end}ns']
        why, report = (json.loads(subprocess.check_output(['ktrail', *words, directory, '--json',
                                                           *window]))
                       for words in (['why', '--task', '*'], ['report']))
        self.zero = report['trace']['start_ns']
        self.start = self.zero + report['trace']['from_ns']
        self.end = self.start + report['trace']['duration_ns']
        if case.stated:
            assert (self.start, self.end) == ((start, end) if window else (START, machine.now))
        for task in why['tasks']:
            self.task(task)
        self.report(report, why)

    def figure(self, kind, reported, true, is_exact, row):
        assert reported == true if is_exact else reported <= true, (kind, reported, true, row)
        self.counts[kind] += reported > 0

    def task(self, row):
        machine, tid = self.machine, row['tid']
        start, end = self.zero + row['from_ns'], self.zero + row['until_ns']
        assert sum(row[f'{state}_ns'] for state in (*STATES, 'unknown')) == end - start, row
        if self.is_clean:
            assert (start, end) in [(max(t.born, self.start), min(t.died or self.end, self.end))
                                    for t in machine.tasks if t.tid == tid], row
            # Nothing is known of a task before its first event, and all after it.
            first = next(t for t in machine.tasks if t.tid == tid).spans[0]
            assert row['unknown_ns'] == overlap(START, first.end, start, end) * (tid < 9) or \
                machine.time_in(tid, start, end, state='runnable') > row['runnable_ns'], row
        is_whole = not row['unknown_ns']
        for state in STATES:
            self.figure(state, row[f'{state}_ns'], machine.time_in(tid, start, end, state=state),
                        is_whole, row)
        for share in row['sleeps']:
            wanted = {'call': share['call']} if share['call'] else {}
            if share['kind'] in ('task', 'timer', 'disk'):
                wanted['waker'] = share['kind'], share['tid']
            self.figure('sleep share', share['duration_ns'],
                        machine.time_in(tid, start, end, state='asleep', **wanted), False, row)
        for stall in row['stalls']:
            self.stall(tid, stall)

    def stall(self, tid, row):
        start = self.zero + row['at_ns']
        end = start + row['duration_ns']
        span, = (s for s in self.machine.spans(tid) if s.start <= start and end <= s.end)
        assert span.state == row['state'] and row['call'] in (None, span.call), (span, row)
        self.figure('stall', end - start, span.end - span.start, not row['partial'], row)
        if self.is_clean and not row['partial'] and not self.machine.case.window:
            assert row['call'] == span.call and (row['chain'] or start < START + 10**7), row
        waits = [span]
        for link in row['chain']:
            waits = self.link(link, waits, row)

    def link(self, link, waits, row):
        """It must be the cause of one of `waits`. Returns the waits that it had itself."""
        if link['state'] in ('holder', 'successor'):
            assert all(wait.state == 'runnable' for wait in waits), row
            held = sum(self.machine.time_held(cpu, link['tid'], wait.start, wait.end)
                       for cpu in range(CPUS) for wait in waits)
            if link['state'] == 'holder':
                self.figure('holder', link['duration_ns'] or 0, held, False, row)
            return []
        if waits is not None:
            wakers = {wait.waker for wait in waits}
            assert (link['kind'], link['tid']) in wakers or \
                (link['kind'] == 'irq' and wakers & {('timer', None), ('disk', None)}), (waits, row)
            self.counts['waker ' + link['kind']] += 1
        if link['state'] not in STATES:
            return None
        start, end = self.zero + link['from_ns'], self.zero + link['until_ns']
        born = max(t.born for t in self.machine.tasks if t.tid == link['tid'] and t.born <= end)
        wanted = {'state': link['state'], **({'call': link['call']} if link['call'] else {})}
        is_exact = not link['partial'] and (link['call'] or link['state'] != 'asleep')
        self.figure('link', link['duration_ns'],
                    self.machine.time_in(link['tid'], max(start, born), end, **wanted),
                    is_exact, row)
        return [span for span in self.machine.spans(link['tid'])
                if span.state == link['state'] and overlap(span.start, span.end, start, end)]

    def report(self, report, why):
        machine = self.machine
        times = {(t['tid'], t['running_ns'], t['runnable_ns']) for t in why['tasks']}
        for row in report['tasks']:
            assert (row['tid'], row['cpu_ns'], row['runnable_ns']) in times, row
        for row in report['cpus']:
            busy = sum(machine.time_in(tid, self.start, self.end, state='running', cpu=row['cpu'])
                       for tid in {task.tid for task in machine.tasks})
            self.figure('busy', row['busy_ns'], busy, not row['unknown_ns'], row)
            self.figure('idle', row['idle_ns'], self.end - self.start - busy, not row['unknown_ns'],
                        row)
        for row in report['wakeups']:
            start = self.zero + row['at_ns']
            assert (row['tid'], start, start + row['latency_ns']) in machine.waits, row
            if row['holder']:
                self.figure('wake-up', row['held_ns'], machine.time_held(
                    row['cpu'], row['holder_tid'], start, start + row['latency_ns']), False, row)
        if self.is_clean:
            assert report['wakeup_latency']['timed'] == sum(
                self.start <= end <= self.end for _, _, end in machine.waits)
        for row in report['syscalls']:
            count = sum(since <= self.end and self.start <= (end or self.end)
                        for _, name, since, end in machine.calls if name == row['name'])
            self.figure('call count', row['count'], count, self.is_clean, row)
        for row in report['slowest_calls']:
            start = self.zero + row['at_ns']
            end, = (end for tid, name, since, end in machine.calls
                    if (name, since) == (row['name'], start) and row['tid'] in (tid, None))
            self.figure('call', row['duration_ns'], (end or machine.now) - start,
                        not row['partial'], row)


def choose_case(seed):
    """The first seeds try each thing alone, and later ones mix them."""
    plain = Case(True, None, None, False, False, False)
    alone = [{}, {'window': True}, {'gaps': True}, {'pause': True},
             *({'scope': scope} for scope in ('follow', 'cgroup', 'cpus')),
             *({'filter': name} for name in FILTERS), {'stated': False},
             *({'stated': False, 'scope': scope} for scope in ('follow', 'cpus')),
             *({'stated': False, 'filter': name} for name in ('switch', 'exit'))]
    if seed < len(alone):
        return plain._replace(**alone[seed])
    stated = random.random() < 0.75
    return Case(stated, random.choice([None, 'follow', 'cgroup', 'cpus'] if stated else
                                      [None, 'follow']),
                random.choice([None] * 8 + list(FILTERS)) if stated else None,
                random.random() < 0.5, stated and random.random() < 0.2, random.random() < 0.4)


def main(*seeds):
    counts = collections.Counter()
    for seed in map(int, seeds):
        random.seed(seed)
        machine = Machine(choose_case(seed))
        print('seed', seed, machine.case, flush=True)
        shutil.rmtree('simulated', ignore_errors=True)
        record(machine, 'simulated')
        checked = Check(machine, 'simulated').counts
        # To call everything unknown is no way to pass.
        assert checked['running'] or machine.case.filter == 'switch', checked
        assert checked['stall'] or machine.case.filter or machine.case.scope == 'cpus', checked
        counts += checked
    print(dict(counts))
    assert len(counts) == 16, 'some kind of figure was never checked'


main(*sys.argv[1:])
