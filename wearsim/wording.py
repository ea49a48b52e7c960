"""Sentences that both `data info` and the reports use."""

from collections.abc import Mapping


def left_out_of(omitted: Mapping[str, float]) -> list[str]:
    """What of the recordings is not scored."""
    sentences = {
        "unlabelled": "{seconds} have no label: they stream and cost energy, but are not scored.",
        "short": "Too short to be the majority of any window, and so not scored: {episodes}, {seconds}.",
        "gap": "No node has data for {seconds}. A run skips that time, and the {episodes} lost in it.",
        "filtered": "Left out by data.activities: {episodes}, {seconds}.",
        "cut": "{seconds} at the ends of recordings fill no whole window.",
    }
    told = []
    for cause, sentence in sentences.items():
        seconds, count = omitted.get(f"{cause}_s", 0), omitted.get(f"{cause}_episodes", 0)
        if seconds or count:
            episodes = f"{count:,} episode" + "s" * (count != 1)
            told.append(
                sentence.format(
                    seconds=f"{seconds:,.0f} s" if seconds >= 10 else f"{seconds:.2g} s", episodes=episodes
                )
            )
    return told


def unknown_cost(operation: str) -> str:
    part = "classifier" if operation == "classify" else "imputer"
    return (
        f"What your {part} costs is unknown, and is left out of the gateway's energy, life and latency. "
        f"Give it an attribute 'macs', or set gateway.operations.{operation}."
    )
