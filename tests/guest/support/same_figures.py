# SPDX-License-Identifier: GPL-2.0
"""usage: same_figures.py WHOLE SCOPED

Compares the reports of two recordings of the same seconds. Each session reads the
clock for itself, and an emulated CPU can stall between the two readings. So most
figures must be close, and none may be far off.
"""
import json
import statistics
import subprocess
import sys

CLOSE, FAR = 500_000, 100_000_000


def run(*words):
    return json.loads(subprocess.check_output(['ktrail', *words, '--json']))


def main(whole, scoped):
    scoped_report = run('report', scoped)
    start = scoped_report['trace']['start_ns'] + scoped_report['trace']['from_ns']
    end = start + scoped_report['trace']['duration_ns']
    window = '--from', f'@{start}ns', '--to', f'@{end}ns'
    whole_report = run('report', whole, *window)
    tasks = {row['tid']: row for row in whole_report['tasks']}
    errors = []
    for row in scoped_report['tasks']:
        for key in 'cpu_ns', 'runnable_ns', 'asleep_ns':
            true = tasks[row['tid']][key]
            errors.append(max(0, row[key] - true - tasks[row['tid']]['unknown_ns'],
                              true - row[key] - row['unknown_ns']))
    names = {row['task'] for row in scoped_report['tasks']}
    assert {'high', 'medium', 'low'} <= names, names
    assert 'cat' not in names | {row['task'] for row in scoped_report['wakeups']}
    for row in scoped_report['wakeups']:
        errors.append(max(0, row['latency_ns'] - tasks[row['tid']]['max_wait_ns']))
    print(scoped, len(errors), 'figures; median error', statistics.median(errors), 'worst',
          max(errors))
    assert statistics.median(errors) < CLOSE and max(errors) < FAR

    chains = [[(link['tid'], link['state']) for link in
               run('why', trace, '--task', 'high')['tasks'][0]['stalls'][0]['chain']]
              for trace in (whole, scoped)]
    assert chains[0] == chains[1] and len(chains[0]) == 2, chains


main(*sys.argv[1:])
