"""The devices that can run here."""

import dataclasses
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_void_p

from ._library import Struct, constructor, entries, fields, function


@dataclasses.dataclass(frozen=True, kw_only=True)
class DeviceInfo:
    """A device, which the options `backend` and `device=index` pick, or else the `problem` of a back end with none."""

    backend: str
    index: int
    name: str
    problem: str | None
    memory: int
    compute_units: int
    is_gpu: bool
    has_fp64: bool


class NativeDeviceInfo(Struct):
    c_name = "cantle_device_info"
    _fields_ = fields(
        (c_char_p, "backend"),
        (c_int, "index"),
        (c_char_p, "name problem"),
        (c_int64, "memory"),
        (c_int, "compute_units"),
        (c_bool, "is_gpu has_fp64"),
    )


_create_list = constructor("device_list_create", "device_list_destroy")
_list_at = function("device_list_at", POINTER(NativeDeviceInfo), c_void_p, c_int)


def devices() -> list[DeviceInfo]:
    """Every device, and one entry for each back end that cannot run."""
    listing = _create_list()
    return [DeviceInfo(**entry.to_dict()) for entry in entries(lambda index: _list_at(listing, index))]
