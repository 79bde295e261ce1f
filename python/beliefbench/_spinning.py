"""Loads OpenMP with idle threads that spin only briefly, as the program does: see src/system/spinning.hpp."""

import importlib
import os

if not {"GOMP_SPINCOUNT", "OMP_WAIT_POLICY"} & os.environ.keys():
    os.environ["GOMP_SPINCOUNT"] = "1000"
    try:
        importlib.import_module("._core", __package__)
    finally:
        del os.environ["GOMP_SPINCOUNT"]
