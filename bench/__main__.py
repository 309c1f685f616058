"""Run benchmarks, and print each one's table as docs/performance.md has it."""

import argparse
import importlib

NAMES = ("comparison", "kit", "exploring", "descheduler", "growth", "endurance")

parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
parser.add_argument("name", nargs="?", choices=NAMES, default=NAMES[0])
importlib.import_module(f"bench.{parser.parse_args().name}").main()
