"""A process locks itself in, with no need for root. Landlock limits its files, and seccomp everything else."""

import ctypes
import errno
import os
import platform
import struct
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

# From linux/landlock.h, linux/seccomp.h and linux/filter.h.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_FOLDER, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_SCOPE_SIGNALS = 2
_RIGHTS_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15}  # later ones have 16
_NO_NEW_PRIVILEGES, _SET_SECCOMP, _FILTER_MODE = 38, 22, 2
_LOAD, _IF_EQUAL, _IF_ABOVE, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x25, 0x45, 0x06
_ALLOW, _ERRNO, _CLONE_THREAD, _SOCK_DGRAM = 0x7FFF0000, 0x50000, 0x10000, 2
_NEWEST_CALL = 451  # any later one could be a new way to do what is refused here

# Each architecture's audit code, and then each system call's number on x86-64 and on ARM64.
_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_REFUSED = {
    "socket": (41, 198), "io_uring_setup": (425, 425),
    "fork": (57, None), "vfork": (58, None), "execve": (59, 221), "execveat": (322, 281),
    "tkill": (200, 130), "pidfd_open": (434, 434), "pidfd_send_signal": (424, 424),
    "setpriority": (141, 140), "ioprio_set": (251, 30), "sched_setscheduler": (144, 119), "sched_setattr": (314, 274),
    "truncate": (76, 45), "unshare": (272, 97), "memfd_create": (319, 279), "inotify_add_watch": (254, 27),
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219),
    "shmget": (29, 194), "shmat": (30, 196), "shmctl": (31, 195), "msgget": (68, 186), "msgsnd": (69, 189),
    "msgrcv": (70, 188), "msgctl": (71, 187), "semget": (64, 190), "semctl": (66, 191), "mq_open": (240, 180),
}  # fmt: skip
# Landlock does not guard a file's mode, owner and dates. These calls seem to succeed, so that copying a file works.
_IGNORED = {
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
}  # fmt: skip
_ONLY_ITSELF = {"kill": (62, 129), "tgkill": (234, 131), "rt_sigqueueinfo": (129, 138), "rt_tgsigqueueinfo": (297, 240)}
_CLONE, _CLONE3, _SOCKETPAIR, _PRLIMIT = (56, 220), (435, 435), (53, 199), (302, 261)

Instruction = tuple[int, int, int, int]  # a code, how many to skip if true and if false, and a value


def _call(name: str, *arguments: int | bytes | None) -> int:
    wide = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    if (result := getattr(ctypes.CDLL(None, use_errno=True), name)(*wide)) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return int(result)


def landlock_abi() -> int:
    """0 if this machine cannot lock a process in."""
    if platform.machine() not in _ARCHITECTURES or struct.calcsize("P") != 8:
        return 0
    try:
        return _call("syscall", _CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def _limit_files(readable: Iterable[Path], writable: Iterable[Path]) -> None:
    everything = (1 << _RIGHTS_BY_ABI.get(landlock_abi(), 16)) - 1
    handled = struct.pack("QQQ", everything, 0, _SCOPE_SIGNALS if landlock_abi() >= 6 else 0)
    ruleset = _call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for paths, rights in ((readable, _READ_FILE | _READ_FOLDER), (writable, everything & ~_EXECUTE)):
        for path in filter(Path.exists, paths):
            handle = os.open(path, os.O_PATH)
            allowed = rights if path.is_dir() else rights & (_READ_FILE | _WRITE_FILE | _TRUNCATE)
            _call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, handle), 0)
            os.close(handle)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _filter() -> Iterator[Instruction]:
    column, audit_code = _ARCHITECTURES[platform.machine()]
    allow, refuse, unknown = ((_RETURN, 0, 0, each) for each in (_ALLOW, _ERRNO | errno.EPERM, _ERRNO | errno.ENOSYS))

    def on(numbers: Sequence[int | None], *steps: Instruction) -> list[Instruction]:
        return [] if (number := numbers[column]) is None else [(_IF_EQUAL, 0, len(steps), number), *steps]

    first_argument, second_argument = (_LOAD, 0, 0, 16), (_LOAD, 0, 0, 24)
    yield from [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, audit_code), refuse]
    yield from [(_LOAD, 0, 0, 0), (_IF_ABOVE, 0, 1, _NEWEST_CALL), unknown]
    for numbers in _REFUSED.values():
        yield from on(numbers, refuse)
    for numbers in _IGNORED.values():
        yield from on(numbers, (_RETURN, 0, 0, _ERRNO))
    for numbers in _ONLY_ITSELF.values():
        yield from on(numbers, first_argument, (_IF_EQUAL, 0, 1, os.getpid()), allow, refuse)
    yield from on(_PRLIMIT, first_argument, (_IF_EQUAL, 0, 1, 0), allow, refuse)
    yield from on(_CLONE3, unknown)  # a filter cannot read its flags, so the C library must fall back on clone
    yield from on(_CLONE, first_argument, (_IF_ANY_BIT, 0, 1, _CLONE_THREAD), allow, refuse)
    # asyncio needs a connected pair. One of datagrams could also send to any socket on the machine.
    yield from on(_SOCKETPAIR, second_argument, (_IF_ANY_BIT, 0, 1, _SOCK_DGRAM), refuse, allow)
    yield allow


def lock_in(readable: Iterable[Path], writable: Iterable[Path]) -> None:
    """For good. Call it before any thread starts, since it binds only this thread and those that it makes."""
    _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))  # a teacher may be root
    _limit_files(readable, writable)
    program = b"".join(struct.pack("HBBI", *each) for each in _filter())
    held = ctypes.create_string_buffer(program)
    _call("prctl", _SET_SECCOMP, _FILTER_MODE, struct.pack("HP", len(program) // 8, ctypes.addressof(held)), 0, 0)
