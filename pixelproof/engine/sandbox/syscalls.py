"""The numbers of the system calls that the seccomp filters name, from the kernel's `unistd.h`."""

from typing import NamedTuple


class Architecture(NamedTuple):
    audit_id: int
    numbers: dict[str, int]  # a call that the architecture lacks is absent


def _numbers(table: str) -> dict[str, int]:
    return {name: int(number) for name, number in (entry.split("=") for entry in table.split())}


_X86_64 = """
    access=21 add_key=248 bpf=321 brk=12 chmod=90 chown=92 clock_getres=229 clock_gettime=228
    clock_nanosleep=230 close=3 dup=32 dup2=33 dup3=292 exit=60 exit_group=231 faccessat=269 faccessat2=439
    fchmod=91 fchmodat=268 fchmodat2=452 fchown=93 fchownat=260 fcntl=72 file_setattr=469 fremovexattr=199
    fsetxattr=190 fstat=5 fsync=74 ftruncate=77 futex=202 futimesat=261 getcwd=79 getdents64=217 getegid=108
    geteuid=107 getgid=104 getpid=39 getrandom=318 getrusage=98 gettid=186 gettimeofday=96 getuid=102
    io_uring_setup=425 ioctl=16 keyctl=250 kill=62 lchown=94 lremovexattr=198 lseek=8 lsetxattr=189 lstat=6
    madvise=28 mmap=9 mprotect=10 mremap=25 msgctl=71 msgget=68 msgrcv=70 msgsnd=69 munmap=11 nanosleep=35
    newfstatat=262 open=2 openat=257 perf_event_open=298 pread64=17 prlimit64=302 pwrite64=18 read=0
    readlink=89 readlinkat=267 readv=19 removexattr=197 removexattrat=466 rename=82 renameat=264
    request_key=249 restart_syscall=219 rt_sigaction=13 rt_sigprocmask=14 rt_sigreturn=15
    sched_getaffinity=204 sched_yield=24 semctl=66 semget=64 semop=65 semtimedop=220 setxattr=188
    setxattrat=463 shmat=30 shmctl=31 shmget=29 sigaltstack=131 socket=41 socketpair=53 stat=4 statx=332
    sysinfo=99 tgkill=234 time=201 times=100 uname=63 unlink=87 unlinkat=263 userfaultfd=323 utime=132
    utimensat=280 utimes=235 write=1 writev=20
"""
_AARCH64 = """
    add_key=217 bpf=280 brk=214 clock_getres=114 clock_gettime=113 clock_nanosleep=115 close=57 dup=23
    dup3=24 exit=93 exit_group=94 faccessat=48 faccessat2=439 fchmod=52 fchmodat=53 fchmodat2=452 fchown=55
    fchownat=54 fcntl=25 file_setattr=469 fremovexattr=16 fsetxattr=7 fstat=80 fsync=82 ftruncate=46
    futex=98 getcwd=17 getdents64=61 getegid=177 geteuid=175 getgid=176 getpid=172 getrandom=278
    getrusage=165 gettid=178 gettimeofday=169 getuid=174 io_uring_setup=425 ioctl=29 keyctl=219 kill=129
    lremovexattr=15 lseek=62 lsetxattr=6 madvise=233 mmap=222 mprotect=226 mremap=216 msgctl=187 msgget=186
    msgrcv=188 msgsnd=189 munmap=215 nanosleep=101 newfstatat=79 openat=56 perf_event_open=241 pread64=67
    prlimit64=261 pwrite64=68 read=63 readlinkat=78 readv=65 removexattr=14 removexattrat=466 renameat=38
    request_key=218 restart_syscall=128 rt_sigaction=134 rt_sigprocmask=135 rt_sigreturn=139
    sched_getaffinity=123 sched_yield=124 semctl=191 semget=190 semop=193 semtimedop=192 setxattr=5
    setxattrat=463 shmat=196 shmctl=195 shmget=194 sigaltstack=132 socket=198 socketpair=199 statx=291
    sysinfo=179 tgkill=131 times=153 uname=160 unlinkat=35 userfaultfd=282 utimensat=88 write=64 writev=66
"""

ARCHITECTURES = {
    "x86_64": Architecture(0xC000003E, _numbers(_X86_64)),
    "aarch64": Architecture(0xC00000B7, _numbers(_AARCH64)),
}
