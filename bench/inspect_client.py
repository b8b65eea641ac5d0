"""Plays the benchmark's conversations with Inspect AI, which scores and logs them."""

import json
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, get_model
from inspect_ai.scorer import match
from inspect_ai.solver import Generate, Solver, TaskState, solver


@solver
def sharded() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        for shard in state.metadata["shards"]:
            state.messages.append(ChatMessageUser(content=shard))
            state = await generate(state)
        return state

    return solve


def main() -> None:
    url, name, data, runs, at_once, log_dir = sys.argv[1:]
    samples = [
        Sample(
            input=[ChatMessageSystem(content=record["system"])],
            target=str(record["answer"]),
            metadata={"shards": record["shards"]},
        )
        for record in map(json.loads, Path(data).read_text().splitlines())
    ]
    (log,) = inspect_ai.eval(
        inspect_ai.Task(dataset=samples, solver=sharded(), scorer=match(numeric=True)),
        model=get_model(f"openai-api/bench/{name}", base_url=url, api_key="none"),
        epochs=int(runs),
        max_connections=int(at_once),
        log_dir=log_dir,
        display="none",
    )
    if log.status != "success":
        sys.exit(f"Inspect failed: {log.error}")


if __name__ == "__main__":
    main()
