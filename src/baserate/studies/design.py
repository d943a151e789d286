"""A design: what is presented in each phase, and the trial orders that simulated learners get."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from baserate.errors import BaserateError
from baserate.studies.limits import MOST_SCHEDULED_TRIALS, check_limit
from baserate.studies.mirror import Mirror
from baserate.studies.names import number_stimuli
from baserate.studies.sequences import NONE, Schedule, Sequences
from baserate.studies.shuffling import shuffle_blocks


@dataclass(frozen=True)
class Item:
    """A test item: a set of cues for which choices are predicted and observed."""

    cues: tuple[str, ...]

    @property
    def label(self) -> str:
        return "+".join(self.cues)


@dataclass(frozen=True)
class TrialType:
    """One kind of trial in a block. A mirror image is a trial type of its own."""

    cues: tuple[str, ...]
    outcome: str | None  # the feedback, if any is given
    times: int  # in each block
    item: int  # the test item it counts toward, or NONE
    mirrored: bool


@dataclass(frozen=True)
class Phase:
    name: str
    blocks: int
    trials: tuple[TrialType, ...]

    @property
    def length(self) -> int:
        """How many trials one learner has in this phase."""
        return self.blocks * sum(trial.times for trial in self.trials)


@dataclass(frozen=True)
class Design:
    cues: tuple[str, ...]
    outcomes: tuple[str, ...]
    phases: tuple[Phase, ...]
    items: tuple[Item, ...]
    mirror: Mirror

    @property
    def length(self) -> int:
        """How many trials one learner has."""
        return sum(phase.length for phase in self.phases)

    @property
    def fixed_counts(self) -> bool:
        """Whether all learners reach each test trial with the same feedback trials behind them.

        A model that ignores trial order then needs only one learner.
        """
        return not any(
            any(trial.item != NONE for trial in phase.trials)
            and any(trial.outcome for trial in phase.trials)
            and len({(frozenset(trial.cues), trial.outcome) for trial in phase.trials}) > 1
            for phase in self.phases
        )

    @property
    def mirror_outcomes(self) -> NDArray[np.int32]:
        """For each outcome, the number of its mirror image."""
        return np.array([self.outcomes.index(name) for name in self.mirror.swap_all(self.outcomes)], np.int32)

    def schedule(self, learners: int, rng: np.random.Generator) -> Schedule:
        """Give each learner their own trial order, shuffled within every block."""
        if learners < 1:
            raise BaserateError(f"{learners} learners cannot be simulated. Ask for at least 1.")
        check_limit(learners * self.length, MOST_SCHEDULED_TRIALS, "simulated trials", "Use fewer learners.")
        types = [trial for phase in self.phases for trial in phase.trials]
        stimuli, stimulus = number_stimuli((trial.cues for trial in types), self.cues)
        feedback = [self.outcomes.index(trial.outcome) if trial.outcome else NONE for trial in types]
        order = self._shuffle(learners, rng)
        return Schedule(
            sequences=Sequences(
                cues=self.cues,
                outcomes=self.outcomes,
                stimuli=stimuli,
                stimulus=stimulus[order],
                feedback=np.array(feedback, np.int32)[order],
                starts=np.arange(learners + 1, dtype=np.int64) * self.length,
            ),
            items=len(self.items),
            item=np.array([trial.item for trial in types], np.int32)[order],
            mirrored=np.array([trial.mirrored for trial in types])[order],
            mirror_outcomes=self.mirror_outcomes,
        )

    def _shuffle(self, learners: int, rng: np.random.Generator) -> NDArray[np.intp]:
        """The trial type of every trial, numbered through the phases, one learner after another."""
        orders = []
        first = 0
        for phase in self.phases:
            block = first + np.repeat(np.arange(len(phase.trials)), [trial.times for trial in phase.trials])
            orders.append(shuffle_blocks(block, phase.blocks, learners, rng))
            first += len(phase.trials)
        return np.concatenate(orders, axis=1).ravel()
