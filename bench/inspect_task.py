"""The benchmark's study as an Inspect task. It runs in Inspect's own environment: see `bench/run.py`."""

import json
from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, GenerateConfig, ResponseSchema, get_model
from inspect_ai.scorer import Score, mean, scorer
from inspect_ai.solver import generate


def messages(prompt, document, output=""):
    message = prompt["message"].replace("<DOCUMENT>", document).replace("<OUTPUT>", output)
    return [ChatMessageSystem(content=prompt["system"]), ChatMessageUser(content=message)]


def config(prompt):
    schema = ResponseSchema(name="reply", json_schema=prompt["schema"], strict=True)
    return GenerateConfig(max_tokens=prompt["max_tokens"], response_schema=schema)


@scorer(metrics=[mean()])
def panel(folder, judges):
    prompt = json.loads(Path(folder, "prompts.json").read_text(encoding="utf-8"))["judge"]
    models, settings = [get_model(f"openai-api/standin/{judge}") for judge in judges], config(prompt)

    async def score(state, target):
        document = Path(state.metadata["path"]).read_text(encoding="utf-8")
        asked = messages(prompt, document, state.output.completion)
        # One judge at a time, so that the limit on samples is also the limit on calls in flight.
        replies = [await model.generate(asked, config=settings) for model in models]
        scores = [cell["score"] for reply in replies for cell in json.loads(reply.completion).values()]
        return Score(value=sum(scores) / len(scores))

    return score


@task
def study(folder, judges):
    prompt = json.loads(Path(folder, "prompts.json").read_text(encoding="utf-8"))["system"]
    samples = [
        Sample(id=path.name, input=messages(prompt, path.read_text(encoding="utf-8")), metadata={"path": str(path)})
        for path in sorted(Path(folder, "filings").iterdir())
    ]
    return Task(dataset=samples, solver=generate(), scorer=panel(folder, judges), config=config(prompt))
