"""The gateway's recogniser as a learner. It knows a window only as that arrived, missing nodes and all."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wearsim.hardware.work import Work
from wearsim.learning.corrections import Corrections, Experience
from wearsim.learning.distances import MOST_COMPARED, Places
from wearsim.learning.refit import Examples, refit
from wearsim.learning.strategies import Candidates, Floats, Indices
from wearsim.learning.transfer import closest_examples
from wearsim.recognition.classifier import Classifier, Refittable, total
from wearsim.recognition.descent import in_chunks, seeded
from wearsim.recognition.forest import Forest
from wearsim.recognition.imputer import Encoded
from wearsim.recognition.recogniser import Recogniser


class Related(NamedTuple):
    """Other people's training windows."""

    codes: Tensor
    labels: Indices
    people: Indices


class GatewayLearner(ABC):
    def __init__(self, model: Recogniser, cases: int, encoded: Callable[[Indices], Encoded]) -> None:
        self.factory_model = self.model = model
        self.encoded, self.last_work = encoded, Work(0, 0)
        self.present = torch.zeros(cases, len(model.layout.nodes), dtype=torch.bool)
        self._recent = np.empty(0, np.int64)
        spread, self._centre = torch.std_mean(
            model.classifier.describe(model.replay_codes), dim=0, correction=0
        )
        self._spread = spread + 1e-3

    def note(self, cases: Indices, present: NDArray[np.bool_]) -> None:
        """These cases arrived lately, with these nodes."""
        self._recent, self.present[cases] = cases, torch.from_numpy(present)

    def survey(self, cases: Indices, asked: Indices) -> Candidates:
        codes = self._codes(np.r_[cases, asked])
        new, old = np.split(self.features(codes).reshape(len(codes), -1), [len(cases)])
        return Candidates(self._opinion(codes[: len(cases)], cases), new, old, lambda: self._votes(cases))

    @abstractmethod
    def learn(self, cases: Indices, labels: Indices, errors: Floats) -> None: ...

    def features(self, codes: Tensor) -> Floats:
        """Where windows lie, shaped (window, node, feature), on the scale of the training windows."""
        scaled: Tensor = (self.factory_model.classifier.describe(codes) - self._centre) / self._spread
        return scaled.numpy()

    def _opinion(self, codes: Tensor, cases: Indices) -> Floats:
        return self._probabilities(self.model, codes, cases)

    def _codes(self, cases: Indices) -> Tensor:
        return self.factory_model.fill(self.encoded(cases), self.present[cases])

    def _probabilities(self, model: Recogniser, codes: Tensor, cases: Indices) -> Floats:
        return in_chunks(model.classifier.decide, codes, self.present[cases]).softmax(1).numpy()

    def _votes(self, cases: Indices) -> Indices:
        """A forest's trees; otherwise its answers with each node in turn left out."""
        windows, present = self.encoded(cases), self.present[cases]
        if isinstance(self.model.classifier, Forest):
            return self.model.classifier.votes(self.model.fill(windows, present)).argmax(2).numpy()
        members = []
        for left_out in torch.eye(present.shape[1], dtype=torch.bool):
            fewer = present & ~left_out
            fewer = torch.where(fewer.any(1, keepdim=True), fewer, present)
            members.append(self.model.probabilities(windows, fewer).argmax(1))
        return torch.stack(members, dim=1).numpy()


class LocalLearner(GatewayLearner):
    """Each label corrects the model's answers on the windows that are like its own.

    Each time that the labels have shown a few more mistakes, it also refits the factory's classifier. The refit takes
    the factory's place under the corrections only on evidence: while it is ahead on the labels that neither had seen,
    or when so many of a round's labels were thought improbable that the old model clearly no longer fits.
    """

    _MISTAKES = 5  # for a refit
    _IMPROBABLE = 0.1
    _FEWEST, _SHARE = 3, 0.3  # of a round's labels, that must be improbable to be many
    _GROWTH = 1.1  # labels that were expected wait until there are this many times as many in all
    _LEAD, _CLEARLY = 2, 0.5  # labels; and by how much more probable one must find a label to win it
    _experience: Experience | None = None

    def __init__(
        self, model: Recogniser, cases: int, encoded: Callable[[Indices], Encoded], seed: int
    ) -> None:
        super().__init__(model, cases, encoded)
        self._seed = seed
        self._learnt = self._built_on = self._lead = self._mistakes = 0
        self._bases = [model]  # and then its latest refit
        self._rivals = [model]  # those, with their corrections

    def learn(self, cases: Indices, labels: Indices, errors: Floats) -> None:
        new, self._learnt = slice(self._learnt, len(cases)), len(cases)
        works = [total([self.model.classifier.work()], len(self._rivals) * len(cases[new]))]
        is_news = self._try_rivals(cases[new], labels[new])
        if is_news or len(cases) >= self._GROWTH * self._built_on:
            works += self._rebuild(cases, labels, errors)
        self.model, self.last_work = self._rivals[-1 if self._lead >= self._LEAD else 0], total(works)

    def _rebuild(self, cases: Indices, labels: Indices, errors: Floats) -> list[Work]:
        others, factory, self._built_on = np.setdiff1d(self._recent, cases), self.factory_model, len(cases)
        codes = self._codes(every := np.r_[cases, others[:: len(others) // MOST_COMPARED + 1]])
        places = Places.of(self.features(codes), self.present[every].numpy())
        self._experience = experience = Experience(places, len(cases), len(factory.layout.activities))
        own, works = self._probabilities(factory, codes, every), [experience.work]
        taught = [experience.corrections(own, labels, errors)]
        is_due = self._mistakes >= self._MISTAKES and taught[0].believed.any()
        if is_due and isinstance(factory.classifier, Refittable):
            guessed = self._examples(every, taught[0].apply(own, places).argmax(1))
            given = self._examples(cases[taught[0].believed], labels[taught[0].believed])
            refitted, work = refit(factory, given, guessed, self._seed + len(cases))
            self._bases, self._mistakes, works = [factory, refitted], 0, [*works, work]
        for base in self._bases[1:]:
            taught.append(experience.corrections(self._probabilities(base, codes, every), labels, errors))

        self._rivals = [
            factory.with_classifier(Corrected(base, self.features, its))
            for base, its in zip(self._bases, taught, strict=True)
        ]
        return [*works, total([factory.classifier.work()], len(every) * len(taught))]

    def _try_rivals(self, cases: Indices, labels: Indices) -> bool:
        """Tells whether any label was improbable. The lead is bounded, so a change of wearer soon overturns it."""
        codes = self._codes(cases)
        opinions = np.array([self._probabilities(each, codes, cases) for each in self._rivals])
        chances = opinions[:, np.arange(len(labels)), labels]
        gains = chances[-1] - chances[0]
        lead = self._lead + np.sum(gains > self._CLEARLY) - np.sum(gains < -self._CLEARLY)
        self._lead, improbable = int(np.clip(lead, 0, 2 * self._LEAD)), chances.max(axis=0) < self._IMPROBABLE
        self._mistakes += int((opinions.argmax(axis=2) != labels).sum(axis=1).min())
        if improbable.sum() >= max(self._FEWEST, self._SHARE * len(labels)):
            self._lead = max(self._lead, self._LEAD)
        return bool(improbable.any())

    def _opinion(self, codes: Tensor, cases: Indices) -> Floats:
        """It is unsure where a refit on trial differs, and half believes itself on windows unlike all that it knows."""
        if self._experience is None:
            return super()._opinion(codes, cases)
        shares: Floats = np.mean([self._probabilities(each, codes, cases) for each in self._rivals], axis=0)
        strange = self._experience.are_strange(Places.of(self.features(codes), self.present[cases].numpy()))
        shares[strange] = (shares[strange] + 1 / shares.shape[1]) / 2
        return shares

    def _examples(self, cases: Indices, labels: Indices) -> Examples:
        return Examples(self.encoded(cases), self.present[cases], torch.from_numpy(labels))


class PaperLearner(GatewayLearner):
    """Co-MEAL's: a forest on the related examples that Algorithm 2 transfers, and on the labels."""

    def __init__(
        self,
        model: Recogniser,
        cases: int,
        encoded: Callable[[Indices], Encoded],
        related: Related,
        seed: int,
    ) -> None:
        super().__init__(model, cases, encoded)
        self._related, self._seed = related, seed

    def learn(self, cases: Indices, labels: Indices, errors: Floats) -> None:
        codes, known, people = self._related
        unlabelled = self._codes(np.r_[self._recent, cases]).flatten(1).numpy()
        closest = closest_examples(unlabelled, codes.flatten(1).numpy(), known, people, self._seed % 2**31)
        factory = self.factory_model.classifier
        assert isinstance(factory, Forest)
        forest, self.last_work = factory.refitted(
            torch.cat([codes[closest], self._codes(cases)]),
            torch.from_numpy(np.r_[known[closest], labels]),
            seeded(self._seed),
        )
        self.model = self.factory_model.with_classifier(forest)


class Corrected(Classifier):
    """A model's classifier, with what labels have taught on top."""

    def __init__(self, model: Recogniser, features: Callable[[Tensor], Floats], taught: Corrections) -> None:
        super().__init__(model.layout)
        self.base, self._features, self._taught = model.classifier, features, taught
        self.width, self.is_counted = self.base.width, self.base.is_counted

    def encode(self, signals: Tensor) -> Tensor:
        return self.base.encode(signals)

    def encode_work(self, channels: int, samples: int) -> Work:
        return self.base.encode_work(channels, samples)

    def describe(self, codes: Tensor) -> Tensor:
        return self.base.describe(codes)

    def forward(self, codes: Tensor) -> Tensor:
        return self.decide(codes, torch.ones(codes.shape[:2], dtype=torch.bool))

    def decide(self, codes: Tensor, present: Tensor) -> Tensor:
        own = self.base.decide(codes, present).softmax(1).numpy()
        return torch.from_numpy(
            self._taught.apply(own, Places.of(self._features(codes), present.numpy()))
        ).log()

    def work(self) -> Work:
        return total([self.base.work(), self._taught.work])
