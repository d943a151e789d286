"""A delta rule in which surprising trials teach more."""

from baserate.engine import Learned, Model, Parameter, Scratch, softmax, target


def answer(p, s, trial, choice):
    for k in trial.outcomes:
        choice[k] = 0.0
        for i in trial.cues:
            choice[k] += s.weights[k, i]
    softmax(choice, p.choice_sharpness, choice)


def learn(p, s, trial, outcome):
    answer(p, s, trial, s.expected)
    surprise = 1.0 - s.expected[outcome]
    for k in trial.outcomes:
        for i in trial.cues:
            s.weights[k, i] += p.learning_rate * surprise**p.boost * (target(k, outcome) - s.expected[k])


MODEL = Model(
    name="surprise",
    parameters=[
        Parameter("learning_rate", "λ", "step size of the weights", bounds=(0.01, 1), default=0.2),
        Parameter("boost", "γ", "how much surprise matters", bounds=(0, 5), default=1, scale="linear"),
        Parameter("choice_sharpness", "φ", "turns outputs into choices", bounds=(0.1, 20), default=3),
    ],
    state=[Learned("weights", "outcome", "cue"), Scratch("expected", "outcome")],
    predict=answer,
    update=learn,
)
