"""Seccomp filters, which close what Landlock leaves open: sockets, new processes, chmod and the like."""

import ctypes
import errno
import os
import struct
import sys
from collections.abc import Sequence

from pixelproof.engine.sandbox import libc
from pixelproof.engine.sandbox.syscalls import ARCHITECTURES, Architecture

Code = list[tuple[int, int, int, int]]  # classic BPF: operation, jump if true, jump if false, operand

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_X32_CALLS = 0x40000000
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2


def _fail(code: int) -> Code:
    return [(_RETURN, 0, 0, 0x00050000 | code)]


_ALLOW: Code = [(_RETURN, 0, 0, 0x7FFF0000)]
_DENY = _fail(errno.EPERM)
_IGNORE = _fail(0)

# What it takes to compute, to import a library and to keep files in one folder.
_COMPUTING = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 stat lstat fstat newfstatat statx
    access faccessat faccessat2 readlink readlinkat getdents64 getcwd ftruncate fsync unlink unlinkat rename
    renameat brk mmap munmap mremap mprotect madvise rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack
    restart_syscall clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid gettid getuid geteuid getgid getegid getrandom uname sysinfo sched_getaffinity sched_yield
    exit exit_group
"""
# Ways to other processes' data, or around this filter.
_DANGEROUS = """
    io_uring_setup bpf perf_event_open userfaultfd keyctl add_key request_key
    shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl
"""
# Landlock cannot tie these to a folder, and git, tar and cp give up when they fail.
_FILE_METADATA = """
    chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes futimesat utimensat file_setattr
    setxattr lsetxattr fsetxattr setxattrat removexattr lremovexattr fremovexattr removexattrat
"""


def available() -> bool:
    if os.uname().machine not in ARCHITECTURES or sys.maxsize < 2**32:
        return False
    try:
        libc.call("prctl", _PR_SET_SECCOMP, _MODE_FILTER, None, 0, 0)
    except OSError as error:
        return error.errno == errno.EFAULT  # it got as far as looking for the filter
    return False


def restrict(*, network: bool, programs: bool) -> None:
    rules, otherwise = (_for_programs(network), _ALLOW) if programs else (_for_computing(), _DENY)
    code = assemble(ARCHITECTURES[os.uname().machine], rules, otherwise)
    packed = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in code))
    program = struct.pack("HP", len(code), ctypes.addressof(packed))
    libc.call("prctl", _PR_SET_SECCOMP, _MODE_FILTER, program, 0, 0)


def assemble(architecture: Architecture, rules: dict[str, Code], otherwise: Code) -> Code:
    # The same kernel may take 32-bit calls, under other numbers.
    code = [(_LOAD, 0, 0, _ARCHITECTURE_AT), (_IF_EQUAL, 1, 0, architecture.audit_id), *_DENY]
    code += [(_LOAD, 0, 0, _NUMBER_AT), (_IF_AT_LEAST, 0, 1, _X32_CALLS), *_DENY]
    for name, verdict in rules.items():
        if name in architecture.numbers:
            code += [(_IF_EQUAL, 0, len(verdict), architecture.numbers[name]), *verdict]
    return code + otherwise


def _for_computing() -> dict[str, Code]:
    own_process = _if(0, [os.getpid()], _ALLOW, _DENY)
    # Before ABI 3, Landlock lets a file be emptied by opening it with O_TRUNC but not for writing.
    truncating = [os.O_TRUNC | os.O_RDONLY, os.O_TRUNC | os.O_ACCMODE]
    return {
        **dict.fromkeys(_COMPUTING.split(), _ALLOW),
        "open": _if(1, truncating, _DENY, _ALLOW, mask=os.O_TRUNC | os.O_ACCMODE),
        "openat": _if(2, truncating, _DENY, _ALLOW, mask=os.O_TRUNC | os.O_ACCMODE),
        # Locks and shared futexes on a library's file would let two worlds' processes talk.
        "fcntl": _if(1, [0, 1, 2, 3, 1030], _ALLOW, _DENY),  # DUPFD, GETFD, SETFD, GETFL, DUPFD_CLOEXEC
        "futex": _if(1, [128], _ALLOW, _fail(errno.ENOSYS), mask=128),  # FUTEX_PRIVATE_FLAG
        "ioctl": _fail(errno.ENOTTY),
        "kill": own_process,
        "tgkill": own_process,
        "prlimit64": _if(0, [0], _ALLOW, _DENY),
    }


def _for_programs(network: bool) -> dict[str, Code]:
    return {
        **dict.fromkeys(_DANGEROUS.split(), _DENY),
        **dict.fromkeys(_FILE_METADATA.split(), _IGNORE),
        # Python's touch sets a path's times to now, and makes the file only if that fails.
        "utimensat": _if(2, [0], _if(1, [0], _IGNORE, _DENY), _IGNORE),
        # Never a Unix socket: it would reach Docker, D-Bus or an SSH agent. A datagram pair can be re-aimed.
        "socket": _if(0, [2, 10, 16], _ALLOW, _DENY) if network else _DENY,  # INET, INET6, NETLINK
        "socketpair": _if(1, [1, 5], _ALLOW, _DENY, mask=0xF),  # STREAM, SEQPACKET
        "ioctl": _if(1, [0x5412, 0x541C], _DENY, _ALLOW),  # TIOCSTI and TIOCLINUX type into a terminal
        "prlimit64": _if(0, [0], _ALLOW, _DENY),
    }


def _if(argument: int, values: Sequence[int], then: Code, otherwise: Code, mask: int = 0xFFFFFFFF) -> Code:
    """Branches on the low 32 bits of an argument, which are all that the kernel reads of a C int."""
    code = [(_LOAD, 0, 0, _ARGUMENTS_AT + 8 * argument), (_AND, 0, 0, mask)]
    for index, value in enumerate(values, start=1):
        code.append((_IF_EQUAL, len(values) - index + len(otherwise), 0, value))
    return code + otherwise + then
