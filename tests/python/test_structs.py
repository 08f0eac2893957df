"""The package's copies of the C structs against the headers, as a compiler lays them out."""

import ctypes
import subprocess

from cantle._library import Struct


def test_every_field_lies_where_the_header_has_it(source):
    lines = ["#include <cantle/cantle.h>"]
    for struct in Struct.__subclasses__():
        for name, kind in struct._fields_:
            place = f"offsetof({struct.c_name}, {name}) == {getattr(struct, name).offset}"
            size = f"sizeof (({struct.c_name} *)0)->{name} == {ctypes.sizeof(kind)}"
            real = f"_Generic((({struct.c_name} *)0)->{name}, double: 1, default: 0) == {int(kind is ctypes.c_double)}"
            lines.append(f'_Static_assert({place} && {size} && {real}, "{struct.c_name}.{name}");')
    assert len(lines) > 50
    compiler = ["cc", "-fsyntax-only", f"-I{source}/include", "-xc", "-"]
    subprocess.run(compiler, input="\n".join(lines), text=True, check=True)
