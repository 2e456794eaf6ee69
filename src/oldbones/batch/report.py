"""What a batch did."""

import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from oldbones.batch.work import Outcome, Status
from oldbones.notices import Notice

NAME = "oldbones-report.json"


class Report(NamedTuple):
    folder: Path
    outcomes: list[Outcome]  # in the order of the inputs
    warnings: list[Notice]  # about the search for them

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status is Status.FAILED]

    @property
    def counts(self) -> dict[Status, int]:
        found = Counter(outcome.status for outcome in self.outcomes)
        return {status: found[status] for status in Status}

    def relative_target(self, outcome: Outcome) -> str:
        return outcome.target.relative_to(self.folder).as_posix()

    def as_json(self) -> bytes:
        results = [
            {
                "input": outcome.label,
                "output": None if outcome.status is Status.FAILED else self.relative_target(outcome),
                "model": outcome.model,
                "status": outcome.status,
                "error": outcome.error,
                "warnings": [warning._asdict() for warning in outcome.warnings],
            }
            for outcome in self.outcomes
        ]
        warnings = [warning._asdict() for warning in self.warnings]
        return json.dumps({**self.counts, "warnings": warnings, "results": results}, indent=1).encode()
