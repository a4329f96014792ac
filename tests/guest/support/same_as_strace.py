# SPDX-License-Identifier: GPL-2.0
"""usage: same_as_strace.py STRACE-OUTPUT VIEW-OUTPUT

Compares what 'strace -f -y' and 'ktrail view' say of the same run. Prints the
number of calls, and then each CALL:ARGUMENT for which only strace has names.
"""
import re
import sys
from collections import defaultdict

STRACE_NAMES = {"newuname": "uname", "newstat": "stat", "newfstat": "fstat",
                "newlstat": "lstat", "sendfile64": "sendfile"}
# strace reorders the arguments of these, or leaves some out.
OTHER_ARGUMENTS = {"clone", "clone3", "rt_sigreturn", "restart_syscall"}
ALIASES = {"FUTEX_PRIVATE_FLAG": "PRIVATE", "WSTOPPED": "WUNTRACED"}
FLAGS = re.compile(r"[A-Z_][A-Z0-9_]*(\|[A-Z_][A-Z0-9_]*)*$")
DESCRIPTOR = re.compile(r"\d+<(?:[^>]|(?<=-)>)*>")
PART = re.compile(r'"(?:[^"\\]|\\.)*"|<[^>]*>|.')


def split(text):
    """The arguments of 'NAME(...) = RESULT', and what follows them."""
    arguments, depth, start = [], 0, text.index("(") + 1
    for part in PART.finditer(text, start):
        if part[0] in "([{":
            depth += 1
        elif part[0] in ")]}" and depth:
            depth -= 1
        elif part[0] in ",)" and not depth:
            arguments.append(text[start:part.start()].strip())
            start = part.end()
            if part[0] == ")":
                break
    return arguments, text[start:].strip().removeprefix("= ")


def read_lines(path, pattern):
    """Each task's lines, with a call that is given in two parts made one."""
    tasks = defaultdict(list)
    with open(path, encoding="utf-8") as lines:
        for line in lines:
            if not (found := re.match(pattern, line)):
                continue
            own, text = tasks[found[1]], found[2].replace(" (deleted)>", ">")
            if resumed := re.match(r"<\.\.\. \w+ resumed>(.*)", text):
                text = own.pop().removesuffix("<unfinished ...>") + resumed[1]
            elif text.startswith("<resumed> "):
                if "(...)" in text:
                    continue
                text = text.removeprefix("<resumed> ")
                own.pop(max(i for i, old in enumerate(own) if old.endswith("<unfinished>")))
            own.append(text)
    return tasks


def calls(lines):
    return [line for line in lines if re.match(r"\w+\(", line)]


def words(flags):
    for old, new in ALIASES.items():
        flags = flags.replace(old, new)
    return set(re.split(r"[|_]", flags))


def facts(text):
    """What both must say of a structure: addresses, files and statuses."""
    text = re.sub(r"WEXITSTATUS\(s\) == (\d+)", r"exited(\1)", text)
    text = re.sub(r"WTERMSIG\(s\) == (\w+)", r"killed(\1", text)
    found = DESCRIPTOR.findall(text) + re.findall(r"exited\(\d+\)|killed\(\w+", text)
    found += re.findall(r'sun_path=("[^"]*")', text)
    for port, host in re.findall(r'sin_port=htons\((\d+)\), sin_addr=inet_addr\("(.*?)"', text):
        found.append(f"{host}:{port}")
    for port, host in re.findall(r'sin6_port=htons\((\d+)\).*?AF_INET6, "(.*?)"', text):
        found.append(f"[{host}]:{port}")
    return found


def argument_agrees(theirs, ours):
    if FLAGS.match(theirs) and FLAGS.match(ours):
        return words(theirs) == words(ours)
    if theirs.startswith('"') and ours.startswith('"'):
        return ours.startswith(theirs.removesuffix('"...'))
    if all(re.fullmatch(r"0|-?[1-9]\d*", text) for text in (theirs, ours)):
        return theirs == ours
    return all(fact in ours for fact in facts(theirs))


def result_agrees(theirs, ours):
    if theirs.startswith("?"):
        return ours.split()[:2] == theirs.split()[:2] or theirs.split()[1:2] in ([], ["<unavailable>"])
    if theirs.startswith("-1 "):
        return ours.split()[:2] == theirs.split()[:2]
    number = re.match(r"0x[0-9a-f]+|\d+", theirs)[0]
    base = 16 if "x" in number else 8 if number[0] == "0" else 10
    if int(re.match(r"0x[0-9a-f]+|-?\d+", ours)[0], 0) != int(number, base):
        return False
    return all(descriptor in ours for descriptor in DESCRIPTOR.findall(theirs))


def compare_call(theirs, ours, unnamed):
    name = theirs.split("(")[0]
    our_name = ours.split("(")[0]
    (their_arguments, their_result), (our_arguments, our_result) = split(theirs), split(ours)
    # ktrail takes names from the kernel, which has none for a call that it lacks.
    if our_name == "unknown":
        return their_result.startswith("-1 ENOSYS") and result_agrees(their_result, our_result)
    agrees = STRACE_NAMES.get(our_name, our_name) == name
    agrees = agrees and result_agrees(their_result, our_result)
    for index, pair in enumerate(zip(their_arguments, our_arguments)):
        if name in OTHER_ARGUMENTS:
            break
        if pair[0].startswith("AT_FDCWD"):
            pair = ("AT_FDCWD", pair[1])
        if FLAGS.match(pair[0]) and not FLAGS.match(pair[1]) and pair[0] != "NULL":
            unnamed.add(f"{name}:{index}")
        elif name in ("open", "openat", "execve") and pair[0].startswith('"'):
            agrees = agrees and pair[0] == pair[1]
        else:
            agrees = agrees and argument_agrees(*pair)
    if not agrees:
        print(f"strace: {theirs}\nktrail: {ours}", file=sys.stderr)
    return agrees


def compare_fate(tid, theirs, ours, signals):
    for line in theirs:
        wanted, among = [], ours
        if found := re.match(r"\+\+\+ exited with (\d+)", line):
            wanted = [f"exit_status=exited({found[1]})"]
        elif found := re.match(r"\+\+\+ killed by (\w+)", line):
            wanted = [f"exit_status=killed({found[1]}"]
        elif found := re.match(r"--- (SIG\w+)", line):
            wanted, among = [f"sig={found[1]} ", f" pid={tid} "], signals
            wanted += [f"sender_pid={pid} " for pid in re.findall(r"si_pid=(\d+)", line)]
            wanted += [f"fault_address={at} " for at in re.findall(r"si_addr=(0x\w+)", line)]
        if not any(all(part in ours for part in wanted) for ours in among):
            sys.exit(f"task {tid}: view has nothing for {line}")


def main():
    strace = read_lines(sys.argv[1], r"(\d+) +(.*)")
    view = read_lines(sys.argv[2], r" *[\d.]+ +\d+ .*? (\d+|\?)  (\w.*|<.*)")
    signals = [line for lines in view.values() for line in lines if line.startswith("signal_gen")]
    unnamed, count, wrong = set(), 0, 0
    for tid, lines in strace.items():
        theirs = calls(lines)
        # strace does not show what it does itself to start its command.
        ours = calls(view[tid])[-len(theirs):] if theirs else []
        if len(ours) != len(theirs):
            sys.exit(f"task {tid}: {len(theirs)} calls in strace, {len(ours)} in view")
        wrong += sum(not compare_call(*pair, unnamed) for pair in zip(theirs, ours))
        compare_fate(tid, lines, view[tid], signals)
        count += len(theirs)
    print(count, *sorted(unnamed))
    sys.exit(wrong > 0)


main()
