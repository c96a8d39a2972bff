"""Put questions to the person at a terminal. With nobody there, each is left as a blank."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reportlib.starter.settings import Choice, Question, Setting, on_one_line
from reportlib.terminal import say

MOST_NUMBERED = 8
WIDEST_LABEL = 32  # a longer one pushes its evidence to the right


class Answer(NamedTuple):
    """What came of a question. While it is open, later questions go by its first choice."""

    place: int  # among the choices
    settings: list[Setting]  # the key, its blank, or nothing for a choice of null
    is_open: bool


class Interview:
    """After the end of input, such as Ctrl-D, the remaining questions are left open."""

    def __init__(self, is_live: bool) -> None:
        self._is_live = is_live

    def ask(self, key: str, question: Question) -> Answer:
        picked = self.pick(question)
        if not picked:
            return Answer(0, [Setting(key, question)], is_open=True)
        (choice,) = picked
        place = question.choices.index(choice) if choice in question.choices else 0
        return Answer(place, [] if choice.value is None else [Setting(key, choice.value)], is_open=False)

    def settle(self, settings: Sequence[Setting]) -> list[Setting]:
        """The settings, with each question among them asked."""
        settled = []
        for setting in settings:
            key, value = setting.key, setting.value
            settled += self.ask(key, value).settings if isinstance(value, Question) else [setting]
        return settled

    def pick(self, question: Question, several: bool = False) -> list[Choice]:
        """The chosen answers; none if the question stays open."""
        if not self._is_live or not question.choices:
            return []
        numbered = question.first_choices(MOST_NUMBERED)
        _show(question, numbered)
        prompt = "Numbers, such as 1 2" if several and len(numbered) > 1 else "Number"
        while (reply := self._read(f"{prompt} [1]: ")) is not None:
            if question.typed and reply == str(len(numbered) + 1):
                picked = self._typed()
            else:
                picked = _understood(reply or "1", numbered, question.choices)
            if len(picked) == 1 or (several and picked):
                say("")
                return picked
            say(f"Type a number from 1 to {len(numbered) + bool(question.typed)}, or press Enter for the first.")
        return []

    def confirm(self, text: str) -> bool:
        reply = self._read(f"{text} [Y/n]: ")
        return reply is not None and reply.casefold() in ("", "y", "yes")

    def _typed(self) -> list[Choice]:
        text = self._read("Type it: ") or ""
        items = [item.strip() for item in text.strip("[]").split(",")]
        is_list = len(items) > 1 and not re.fullmatch(r"-?\d+,\d+", text)  # that comma is a decimal mark
        return [Choice(items if is_list else text, "")] if all(items) else []

    def _read(self, prompt: str) -> str | None:
        try:
            return input(prompt).strip() if self._is_live else None
        except EOFError:
            say("")
            self._is_live = False
            return None


def _label(choice: Choice) -> str:
    return choice.label or (choice.value if isinstance(choice.value, str) else on_one_line(choice.value))


def _show(question: Question, numbered: Sequence[Choice]) -> None:
    width = min(max(len(_label(choice)) for choice in numbered), WIDEST_LABEL)
    say(question.text)
    for number, choice in enumerate(numbered, 1):
        say(f"  {number}. {_label(choice):{width}}  {choice.evidence}")
    if question.typed:
        say(f"  {len(numbered) + 1}. {question.typed}")
    if len(numbered) < len(question.choices):
        say(f"  Or type the name of one of the other {len(question.choices) - len(numbered):,}.")


def _understood(reply: str, numbered: Sequence[Choice], choices: Sequence[Choice]) -> list[Choice]:
    """The choices that a reply names, by number or by name; none unless all of it is understood."""
    known = {_label(choice).casefold(): choice for choice in reversed(choices)}
    known |= {str(number): choice for number, choice in enumerate(numbered, 1)}
    reply = reply.casefold()
    words = [reply] if reply in known else reply.replace(",", " ").split()
    return [known[word] for word in dict.fromkeys(words)] if all(word in known for word in words) else []
