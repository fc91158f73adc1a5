"""Measure Rondo beside its peers."""

import argparse
import json

from benchmarks.speed.rows import rows

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=[row.name for row in rows()])
    args = parser.parse_args()
    print(json.dumps({row.name: row.measure() for row in rows() if not args.rows or row.name in args.rows}))
