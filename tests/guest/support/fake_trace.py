# SPDX-License-Identifier: GPL-2.0
r"""usage: fake_trace.py DIR [KEY=VALUE...] <SCRIPT

Writes a CTF trace with known answers, and with those keys in its environment.
Each line of the script is MICROSECONDS CPU, and then one of:

  NAME FIELD=VALUE...       an event; a value is a number or text with \x escapes
  switch COMM:TID COMM:TID  sched_switch, where the first goes to sleep
  wake COMM:TID CPU         sched_wakeup
  close LOST                ends the packet; the next begins with the next line
  reopen LOST               ends the packet, and begins the next at once
"""
import collections
import os
import re
import shlex
import struct
import sys
import uuid

U64 = 'integer { size = 64; align = 8; }'
TIME = 'integer { size = 64; align = 8; map = clock.monotonic.value; }'
TYPES = {'text': 'string', 'unsigned': U64,
         'signed': 'integer { size = 64; align = 8; signed = true; }',
         'hex': 'integer { size = 64; align = 8; base = 16; }'}
START = 10**9


def encode(text):
    if re.fullmatch('0x[0-9a-f]+', text):
        return 'hex', struct.pack('<Q', int(text, 16))
    if not re.fullmatch(r'-?\d+', text):
        return 'text', text.encode().decode('unicode_escape').encode('latin1') + b'\0'
    if int(text) >= 2**63:
        return 'unsigned', struct.pack('<Q', int(text))
    return 'signed', struct.pack('<q', int(text))


def task(prefix, text):
    comm, tid = text.rsplit(':', 1)
    return [f'{prefix}comm={comm}', f'{prefix}tid={tid}', f'{prefix}prio=20']


def expand(name, words):
    if name == 'switch':
        return 'sched_switch', task('prev_', words[0]) + ['prev_state=1'] + task('next_', words[1])
    if name == 'wake':
        return 'sched_wakeup', task('', words[0]) + [f'target_cpu={words[1]}']
    return name, words


class Stream:
    def __init__(self):
        self.packets, self.records, self.begin, self.lost = [], [], None, 0

    def close(self, cpu, time, lost):
        body = b''.join(self.records)
        bits = 8 * (68 + len(body))
        self.lost += lost
        self.packets.append(struct.pack('<I8Q', 0xc1fc1fc1, cpu, self.begin, time, bits, bits,
                                        self.lost, len(self.packets), cpu) + body)
        self.records, self.begin = [], None


def metadata(classes, environment):
    text = f'''/* CTF 1.8 */
trace {{ major = 1; minor = 8; byte_order = le; uuid = "{uuid.uuid4()}";
  packet.header := struct {{ integer {{ size = 32; }} magic; {U64} stream_instance_id; }}; }};
env {{ domain = "kernel"; {''.join('%s = "%s"; ' % tuple(e.split('=')) for e in environment)}}};
clock {{ name = monotonic; freq = 1000000000; offset_s = 1700000000; }};
stream {{ event.header := struct {{ {U64} id; {TIME} timestamp; }};
  packet.context := struct {{ {TIME} timestamp_begin; {TIME} timestamp_end;
    {U64} content_size; {U64} packet_size; {U64} events_discarded;
    {U64} packet_seq_num; {U64} cpu_id; }}; }};
'''
    for (name, fields), number in classes.items():
        members = ''.join(f'{TYPES[kind]} _{key}; ' for key, kind in fields)
        text += f'event {{ name = "{name}"; id = {number}; fields := struct {{ {members}}}; }};\n'
    return text


def main(directory, *environment):
    streams, classes, last = collections.defaultdict(Stream), {}, {}
    for line in filter(str.strip, sys.stdin):
        time, cpu, name, *words = shlex.split(line) if "'" in line else line.split()
        time, cpu = START + 1000 * int(time), int(cpu)
        stream, last[cpu] = streams[cpu], time
        stream.begin = stream.begin or time
        if name in ('close', 'reopen'):
            stream.close(cpu, time, int(words[0]))
            stream.begin = time if name == 'reopen' else None
            continue
        name, words = expand(name, words)
        fields = [(key, *encode(value)) for key, value in (w.split('=', 1) for w in words)]
        number = classes.setdefault((name, tuple(f[:2] for f in fields)), len(classes))
        stream.records.append(struct.pack('<QQ', number, time) + b''.join(f[2] for f in fields))

    os.makedirs(directory)
    with open(f'{directory}/metadata', 'w') as file:
        file.write(metadata(classes, environment))
    for cpu, stream in streams.items():
        if stream.begin:
            stream.close(cpu, last[cpu], 0)
        with open(f'{directory}/kernel_{cpu}', 'wb') as file:
            file.write(b''.join(stream.packets))


main(*sys.argv[1:])
