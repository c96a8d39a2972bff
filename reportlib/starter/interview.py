"""Put questions to the person at a terminal. With nobody there, try every answer."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from reportlib.starter.settings import Choice, Keys, Question, Value
from reportlib.terminal import say

MOST_NUMBERED = 8
WIDEST_LABEL = 32  # a longer one pushes its evidence to the right
MOST_ROUTES = 60  # since they multiply, and each takes a draft


class Answer(NamedTuple):
    """What a route takes at one open fork."""

    topic: str
    name: str

    def __str__(self) -> str:
        return f"{self.topic} is {self.name}"


Route = tuple[Answer, ...]
Draft = TypeVar("Draft")


class Interview:
    """After the end of input, such as Ctrl-D, the remaining questions are left open."""

    def __init__(self, is_live: bool) -> None:
        self._is_live = is_live
        self._replies: dict[str, list[Choice]] = {}  # by question, so that one about many files is put once
        self.on_the_models: list[Question] = []  # the open forks of this route that have no key of their own
        self._route: Route = ()
        self._forks: dict[str, list[Answer]] = {}  # by open question, the answers to try, from the one that is taken

    def along_every_route(self, draft: Callable[[], Draft]) -> dict[Route, Draft]:
        """Draft once for each combination of answers to the forks that stay open.

        If they are too many, those that depart least from the first answers are drafted. The likeliest comes first.
        """
        drafts: dict[Route, Draft] = {}
        waiting: deque[Route] = deque([()])
        while waiting and len(drafts) < MOST_ROUTES:
            self._route, self._forks, self.on_the_models = waiting.popleft(), {}, []
            drafted = draft()
            taken = tuple(answers[0] for answers in self._forks.values())
            drafts[taken] = drafted
            for depth, answers in enumerate(self._forks.values()):
                waiting += [(*taken[:depth], answer) for answer in answers[1:]]
        answers_in_order = list(dict.fromkeys(answer for route in drafts for answer in route))
        likeliest_first = sorted(drafts, key=lambda route: [answers_in_order.index(answer) for answer in route])
        return {route: drafts[route] for route in likeliest_first}

    def fork(self, topic: str, question: Question) -> tuple[Choice, Value]:
        """Ask what later questions depend on. Gives the answer to go on with, and what to write for it."""
        if picked := self.pick(question):
            return picked[0], picked[0].value
        by_answer = {Answer(topic, choice.name): choice for choice in question.choices}
        key, depth = question.text, len(self._forks)
        if key in self._forks and self._forks[key][0] not in by_answer:  # of a file with other columns
            key += repr(list(by_answer))
        answers = [Answer(topic, choice.name) for choice in question.listed]
        self._forks.setdefault(key, [self._route[depth]] if depth < len(self._route) else answers)
        taken = by_answer[self._forks[key][0]]
        unlisted = [replace(choice, is_listed=False) for answer, choice in by_answer.items() if answer not in answers]
        return taken, replace(question, choices=[replace(taken, is_listed=True), *unlisted], topic=topic)

    def fork_on_the_models(self, topic: str, question: Question) -> Choice:
        """As `fork`, for an answer that only a whole list of models can state."""
        choice, value = self.fork(topic, question)
        if isinstance(value, Question):
            self.on_the_models.append(value)
        return choice

    def settle(self, keys: Keys) -> Keys:
        """The keys, with each question among them asked. An answer of null leaves its key out."""
        settled = {}
        for key, value in keys.items():
            picked = self.pick(value) if isinstance(value, Question) else []
            settled[key] = picked[0].value if picked else value
        return {key: value for key, value in settled.items() if value is not None}

    def pick(self, question: Question, several: bool = False) -> list[Choice]:
        """The chosen answers; none if the question stays open."""
        earlier = self._replies.get(question.text, [])
        if earlier and (question.typed or all(choice in question.choices for choice in earlier)):
            return earlier
        if not self._is_live or not (question.choices or question.typed):
            return []
        self._replies[question.text] = self._ask(question, several)
        return self._replies[question.text]

    def _ask(self, question: Question, several: bool) -> list[Choice]:
        if not question.choices:
            say(question.text)
            return self._typed(is_list=False)
        numbered = question.first_choices(MOST_NUMBERED)
        _show(question, numbered)
        prompt = "Numbers, such as 1 2" if several and len(numbered) > 1 else "Number"
        while (reply := self._read(f"{prompt} [1]: ")) is not None:
            if question.typed and reply == str(len(numbered) + 1):
                picked = self._typed(is_list=isinstance(numbered[0].value, list))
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

    def _typed(self, is_list: bool) -> list[Choice]:
        text = self._read("Type it: ") or ""
        items = [item.strip() for item in text.strip("[]").split(",")]
        return [Choice(items if is_list else text)] if text else []

    def _read(self, prompt: str) -> str | None:
        try:
            return input(prompt).strip() if self._is_live else None
        except EOFError:
            say("")
            self._is_live = False
            return None


def _show(question: Question, numbered: Sequence[Choice]) -> None:
    width = min(max(len(choice.name) for choice in numbered), WIDEST_LABEL)
    say(question.text)
    for number, choice in enumerate(numbered, 1):
        say(f"  {number}. {choice.name:{width}}  {choice.evidence}")
    if question.typed:
        say(f"  {len(numbered) + 1}. {question.typed}")
    if len(numbered) < len(question.choices):
        say(f"  Or type the name of one of the other {len(question.choices) - len(numbered):,}.")


def _understood(reply: str, numbered: Sequence[Choice], choices: Sequence[Choice]) -> list[Choice]:
    """The choices that a reply names, by number or by name; none unless all of it is understood."""
    known = {choice.name.casefold(): choice for choice in reversed(choices)}
    known |= {str(number): choice for number, choice in enumerate(numbered, 1)}
    reply = reply.casefold()
    words = [reply] if reply in known else reply.replace(",", " ").split()
    return [known[word] for word in dict.fromkeys(words)] if all(word in known for word in words) else []
