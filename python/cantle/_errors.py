"""The exceptions, one for each `cantle_status`."""


class CantleError(Exception):
    """The base of Cantle's exceptions."""


class InputError(CantleError, ValueError):
    """A bad argument, option or file content."""


class FileError(CantleError, OSError):
    """A file cannot be opened, read or written."""


class UnsupportedError(CantleError, NotImplementedError):
    """This back end or build lacks what was asked for."""


class OutOfMemoryError(CantleError, MemoryError):
    """Memory ran out, on the host or on the device."""


class DeviceError(CantleError, RuntimeError):
    """There is no such device, or its driver failed."""


class CantleWarning(UserWarning):
    """A warning from the library's log."""


BY_STATUS: dict[int, type[CantleError]] = {
    1: InputError,
    2: FileError,
    3: UnsupportedError,
    4: OutOfMemoryError,
    5: DeviceError,
}
