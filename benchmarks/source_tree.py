"""CPU time of `ctx-audit` on 3,000 Python files (50 MB), beside cachedrift's.

    python benchmarks/source_tree.py [--cachedrift PATH] [--packages FOLDER]

The files are drawn from installed packages, by default this environment's. The peer is installed apart from the
project. Both run under `unshare -n`, without a network.
"""

import argparse
import random
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

from transcripts import measure

from ctx_audit.source import is_left_out

FILES, BYTES = 3000, 50_000_000
MOST_SHARE = 1 / 5


def draw(packages: Path) -> list[Path]:
    """A seeded sample, whose smallest files give way to larger ones until it is large enough."""
    files = sorted(path for path in packages.rglob("*.py") if not is_left_out(str(path.relative_to(packages))))
    random.Random(1).shuffle(files)
    sizes = {path: path.stat().st_size for path in files}
    sample = sorted(files[:FILES], key=sizes.__getitem__)
    total = sum(map(sizes.__getitem__, sample))
    for index, larger in enumerate(path for path in files[FILES:] if sizes[path] > BYTES / FILES):
        if total >= BYTES or index == FILES:
            break
        total += sizes[larger] - sizes[sample[index]]
        sample[index] = larger
    return sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--packages", type=Path, default=Path(sysconfig.get_path("purelib")))
    parser.add_argument("--cachedrift")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home, sample = Path(folder), draw(options.packages)
        for path in sample:
            copy = home / "tree" / path.relative_to(options.packages)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
        print(f"{len(sample):,} files, {sum(path.stat().st_size for path in sample) / 1e6:.0f} MB")
        ours, memory = measure([str(Path(sys.executable).with_name("ctx-audit")), "tree"], home, options.runs)
        print(f"ctx-audit   {ours:5.1f} s  {memory:4.0f} MB")
        if options.cachedrift:
            theirs, memory = measure([options.cachedrift, "tree"], home, options.runs)
            print(f"cachedrift  {theirs:5.1f} s  {memory:4.0f} MB")
            print(f"ctx-audit takes {ours / theirs:.0%} of its time; the goal is {MOST_SHARE:.0%}")
            sys.exit(ours > theirs * MOST_SHARE)


if __name__ == "__main__":
    main()
