"""A seccomp filter for the calls that namespaces and the watch do not cover."""

import errno
import struct

# The user's keyring is inherited across namespaces, and the rest hold memory that no process is charged for.
# In order: add_key, request_key, keyctl, memfd_create, shmget, msgget, semget, memfd_secret, io_uring_setup.
_REFUSED = {
    "x86_64": (0xC000003E, (248, 249, 250, 319, 29, 68, 64, 447, 425)),
    "aarch64": (0xC00000B7, (217, 218, 219, 279, 194, 186, 190, 447, 425)),
}
MACHINES = tuple(_REFUSED)

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET = 0, 4
_FIRST_X32_CALL = 0x40000000


def seccomp_filter(machine: str) -> bytes:
    """A classic BPF program. It answers ENOSYS, which makes runtimes fall back on older calls."""
    architecture, numbers = _REFUSED[machine]
    refuse = (_RETURN, 0, 0, 0x00050000 | errno.ENOSYS)
    allow = (_RETURN, 0, 0, 0x7FFF0000)
    # Other calling conventions number the calls differently, so they are refused whole.
    program = [(_LOAD, 0, 0, _ARCHITECTURE_OFFSET), (_IF_EQUAL, 1, 0, architecture), refuse]
    program += [(_LOAD, 0, 0, _NUMBER_OFFSET), (_IF_AT_LEAST, 0, 1, _FIRST_X32_CALL), refuse]
    for number in numbers:
        program += [(_IF_EQUAL, 0, 1, number), refuse]
    return b"".join(struct.pack("HBBI", *step) for step in [*program, allow])
