#!/usr/bin/env python3
"""The wheel's `cantle` command. It starts the program inside the package, and is quick since it imports none of it."""

import importlib.util
import os
import signal
import sys

package = importlib.util.find_spec("cantle")
signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
for folder in (package and package.submodule_search_locations) or ():
    if os.path.exists(program := os.path.join(folder, "bin", "cantle")):
        os.execv(program, ["cantle", *sys.argv[1:]])
sys.exit("cantle: this package was built without the program; install Jansson (libjansson-dev) and build it again")
