"""The built-in policies, asked about one window at a time."""

import math

from oracle.week import SECOND, micro


class Policy:
    def __init__(self, body):
        self.body, self.rule = body, body.scenario.policy
        self.confidence, self.ranked_at, self.slept_until = None, None, {}

    def hear(self, confidence, missing):
        if not all("asleep" in reasons for reasons in missing):
            self.confidence = confidence

    def asleep(self, index):
        """The numbers of the nodes that sleep through that window."""
        body, rule = self.body, self.rule
        everyone = set(range(len(body.nodes)))
        if rule.kind == "all_on":
            self.awake = everyone
        elif rule.kind == "subset":
            self.awake = {body.shared.nodes.index(name) for name in rule.nodes}
        elif rule.kind == "rotate":
            turn = (index + 0.5) * body.step // max(micro(rule.turn), rule.sense_every * body.step)
            self.awake = {int(turn + ahead) % len(everyone) for ahead in range(rule.awake)}
        elif index % max(round(micro(rule.interval) / body.step), 1) == 0 or index % body.shared.block == 0:
            self.awake = self.decide(everyone)
        close = (index + 1) * body.step
        asleep = everyone - self.awake
        if hasattr(rule, "interval"):  # a node that is woken has no samples from before
            self.slept_until |= dict.fromkeys(asleep, close)
            asleep = {node for node, until in self.slept_until.items() if until > close - body.shared.length}
        return asleep if index % rule.sense_every == 0 else everyone

    def decide(self, everyone):
        rule, up = self.rule, {number for number, node in enumerate(self.body.nodes) if not node.down}
        charge = [node.level / node.nominal for node in self.body.nodes]
        if rule.kind == "shed":
            awake = {node for node in everyone if charge[node] >= rule.below}
            short = rule.keep - len(awake & up)
            return awake | self.fullest(charge, up - awake, short) if short > 0 else awake
        if rule.kind == "fewest":
            known = zip(*(each.tolist() for each in self.body.shared.set_accuracy()), strict=True)
            sets = [({n for n in everyone if mask[n]}, accuracy) for mask, accuracy in known]
            sets = [(nodes, accuracy) for nodes, accuracy in sets if nodes <= up]
            good = [each for each in sets if each[1] >= max(accuracy for _, accuracy in sets) - rule.within]
            price = [math.exp(-20 * level) for level in charge]
            return min(good, key=lambda each: (sum(price[n] for n in each[0]), -each[1]), default=[everyone])[
                0
            ]
        if self.confidence is not None and self.confidence < rule.confidence:
            return everyone
        return self.fullest(charge, up, rule.awake)

    def fullest(self, charge, among, count):
        now = self.body.env.now
        if self.ranked_at is None or now >= self.ranked_at + 1800 * SECOND:
            self.ranked_at, self.charge = now, charge
        return set(sorted(among, key=lambda node: (-self.charge[node], node))[:count])
