"""Compares the bundled ops with tf.raw_ops on drawn calls. Needs TensorFlow.

Run as `python -m tests.oracle.ops`. It exits with 1 if any call differs, or if an op
was never compared on a valid call.
"""

import argparse
import re
import sys
import textwrap
import zlib
from collections import Counter, defaultdict
from contextlib import closing

import hypothesis
from hypothesis import strategies as st

import opwright_tf
from tests.oracle import (
    array_families,
    backward_families,
    image_families,
    numeric_families,
    sparse_families,
    text_families,
)
from tests.oracle.differences import NOT_COMPARED
from tests.oracle.drawing import Draws, draw_call
from tests.oracle.judging import DIFFERENT, REFUSED, SKIPPED, VALID, judge, op_named
from tests.oracle.magnitudes import adds_many_terms
from tests.oracle.peer import Peer
from tests.oracle.queue_scripts import draw_script

FAMILIES = {
    **backward_families.FAMILIES,
    **array_families.FAMILIES,
    **image_families.FAMILIES,
    **numeric_families.FAMILIES,
    **sparse_families.FAMILIES,
    **text_families.FAMILIES,
}
KINDS = (VALID, REFUSED, SKIPPED, DIFFERENT)
# Hypothesis varies its earlier draws, so one long run would dwell on a few dtypes.
ROUND = 50
WIDTH = 36


class Tally:
    """The verdicts on one op, with the shortest example of each way it differed."""

    def __init__(self):
        self.kinds = Counter()
        self.reasons = Counter()
        self.examples = {}

    def add(self, verdict):
        self.kinds[verdict.kind] += 1
        if verdict.reason:
            self.reasons[verdict.kind, verdict.reason] += 1
        if verdict.kind == DIFFERENT:
            known = self.examples.get(verdict.reason, verdict.detail)
            self.examples[verdict.reason] = min(known, verdict.detail, key=len)

    def report(self, opcode):
        print(_row(opcode, [self.kinds[kind] for kind in KINDS]), flush=True)
        for (kind, reason), count in sorted(self.reasons.items()):
            print(f"    {count} {kind}: {reason}")
            if kind == DIFFERENT:
                print(textwrap.indent(self.examples[reason], " " * 8))


def _row(label, cells):
    return f"{label:<{WIDTH}}" + "".join(f"{cell:>12}" for cell in cells)


def _entry_for(opcode, by_pattern):
    return next((x for ops, x in by_pattern.items() if re.fullmatch(ops, opcode)), None)


@st.composite
def scripts(draw, opcode, salt):
    draws = Draws(draw, salt, extremes=not adds_many_terms(opcode))
    if "Queue" in opcode:
        return draw_script(draws, opcode)
    op, family = op_named(opcode), _entry_for(opcode, FAMILIES)
    # A second call shows where the first left a random stream.
    return [draw_call(draws, op, family)] * (2 if op.stateful else 1)


def compare(opcode, judge, tallies, options):
    """`judge` gives each call of a script with its verdict."""
    for done in range(0, options.examples, ROUND):
        examples = min(ROUND, options.examples - done)
        _round(opcode, judge, tallies, examples, (options.seed, done))
    tallies[opcode].report(opcode)


def _round(opcode, judge, tallies, examples, seed):
    salt = zlib.crc32(f"{opcode} {seed}".encode())

    @hypothesis.seed(salt)
    @hypothesis.settings(
        max_examples=examples,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(scripts(opcode, salt))
    def run(script):
        for call, verdict in judge(script):
            tallies[call.op].add(verdict)

    run()


def parse_options(description):
    """The options, and the ops that they choose."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", default="", help="a regular expression for op names")
    parser.add_argument("--examples", type=int, default=300, help="draws for each op")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    opcodes = opwright_tf.dialect.opcodes
    chosen = [opcode for opcode in opcodes if re.search(options.only, opcode)]
    if not chosen:
        parser.error(f"no op matches {options.only!r}")
    return options, chosen


def print_head(peer):
    print(_row(f"TensorFlow {peer.version}", KINDS))


def conclude(tallies):
    """Prints the totals, and gives the exit status."""
    total = sum((tally.kinds for tally in tallies.values()), Counter())
    print(_row(f"{len(tallies)} ops", [total[kind] for kind in KINDS]))
    untried = [opcode for opcode, tally in tallies.items() if not tally.kinds[VALID]]
    if untried:
        print(f"No valid call was compared for {', '.join(untried)}")
    return 1 if total[DIFFERENT] or untried else 0


def main():
    options, chosen = parse_options(__doc__)
    # The ops on a queue are drawn within the scripts of the ops that make one.
    users = [opcode for opcode in chosen if opcode.startswith("Queue")]
    drawn = [
        opcode
        for opcode in opwright_tf.dialect.opcodes
        if not opcode.startswith("Queue")
        and (opcode in chosen or (users and "Queue" in opcode))
    ]
    tallies = defaultdict(Tally)
    with closing(Peer()) as peer:
        print_head(peer)
        for opcode in drawn:
            if reason := _entry_for(opcode, NOT_COMPARED):
                print(f"{opcode:<{WIDTH}}not compared: {reason}")
                continue
            compare(opcode, lambda script: judge(script, peer), tallies, options)
    for opcode in sorted({*users, *tallies} - set(drawn)):
        tallies[opcode].report(opcode)
    return conclude(tallies)


if __name__ == "__main__":
    sys.exit(main())
