"""Runs the named benchmarks, or all of them."""
import importlib
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

for name in sys.argv[1:] or sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py")):
    print(f"\n== {name}", flush=True)
    importlib.import_module(f"bench_{name}").main()
missed = importlib.import_module("harness").missed
print(f"\nTargets missed: {len(missed)}")
sys.exit(bool(missed))
