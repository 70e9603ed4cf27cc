"""`python confining.py FILE COMMAND...` runs a command under the system-call filter of a file in deploy/.

It hands the rules to libseccomp, as systemd and the container runtimes do.
"""

import ctypes
import errno
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

LIBRARY = "libseccomp.so.2"
ALLOW, FAIL_WITH = 0x7FFF0000, 0x00050000
COMPARISONS = {"SCMP_CMP_EQ": 4, "SCMP_CMP_MASKED_EQ": 7}
NAMESPACES = {
    "mnt": 0x00020000,
    "cgroup": 0x02000000,
    "uts": 0x04000000,
    "ipc": 0x08000000,
    "user": 0x10000000,
    "pid": 0x20000000,
    "net": 0x40000000,
}


class Comparison(ctypes.Structure):
    _fields_ = (
        ("index", ctypes.c_uint),
        ("op", ctypes.c_int),
        ("a", ctypes.c_uint64),
        ("b", ctypes.c_uint64),
    )


def directives(unit):
    return dict(
        line.split("=", 1) for line in unit.read_text().splitlines() if "=" in line and line[0] != "#"
    )


def calls_in(name):
    if not name.startswith("@"):
        return {name}
    listed = subprocess.check_output(["systemd-analyze", "syscall-filter", name], text=True).splitlines()[1:]
    return {call for line in map(str.strip, listed) if line and line[0] != "#" for call in calls_in(line)}


def rules_of_unit(unit):
    """`SystemCallFilter`, `RestrictNamespaces` and `RestrictAddressFamilies`, in a container's terms."""
    words = {key: value.split() for key, value in directives(unit).items()}
    calls = {call for name in words["SystemCallFilter"] for call in calls_in(name)}
    denied = sum(flag for name, flag in NAMESPACES.items() if name not in words["RestrictNamespaces"])
    families = [getattr(socket, name) for name in words["RestrictAddressFamilies"]]
    return [
        {"names": calls - {"clone", "clone3", "unshare", "setns", "socket"}},
        {
            "names": calls & {"clone", "unshare"},
            "args": [{"index": 0, "op": "SCMP_CMP_MASKED_EQ", "value": denied}],
        },
        *(
            {"names": ["socket"], "args": [{"index": 0, "op": "SCMP_CMP_EQ", "value": each}]}
            for each in families
        ),
    ]


def confine(rules):
    library = ctypes.CDLL(LIBRARY)
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(FAIL_WITH | errno.ENOSYS))
    for rule in rules:
        tests = [
            Comparison(each["index"], COMPARISONS[each["op"]], each["value"], each.get("valueTwo", 0))
            for each in rule.get("args", ())
        ]
        for name in rule["names"]:
            if (number := library.seccomp_syscall_resolve_name(name.encode())) >= 0:  # else not on this CPU
                array = (Comparison * len(tests))(*tests)
                assert library.seccomp_rule_add_array(context, ALLOW, number, len(tests), array) == 0, name
    assert library.seccomp_load(context) == 0  # which also sets no_new_privs


if __name__ == "__main__":
    file, command = Path(sys.argv[1]), sys.argv[2:]
    confine(json.loads(file.read_text())["syscalls"] if file.suffix == ".json" else rules_of_unit(file))
    os.execvp(command[0], command)
