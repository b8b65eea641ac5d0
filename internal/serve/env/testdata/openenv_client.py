"""Play episodes with OpenEnv's own client. The arguments are the address and the key of a server with one session."""

import sys
from collections.abc import Callable

from openenv import GenericEnvClient

url, key = sys.argv[1:]
headers = {"Authorization": f"Bearer {key}"}


def fails(action: Callable[[], object], words: str) -> None:
    """Check that an action raises an error with the given words."""
    try:
        action()
    except (RuntimeError, ConnectionError) as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"no error with {words!r}")


fails(GenericEnvClient(url).sync().connect, "401")

with GenericEnvClient(url, headers=headers).sync() as env:
    result = env.reset(seed=0, task_id="pens", setting="sharded", shards=3)
    assert result.observation["messages"][-1] == {"role": "user", "content": "What do the pens cost?"}, result
    for reply in ["How many?", "What is the price?", "The answer is 20."]:
        assert not result.done and not result.reward, result
        result = env.step({"content": reply})
    assert result.done and result.reward == 1, result
    assert env.state()["step_count"] == 3
    fails(lambda: env.step({"content": "More?"}), "call reset")

    with GenericEnvClient(url, headers=headers).sync() as second:
        fails(second.reset, "CAPACITY_REACHED")

    assert env.reset(task_id="refund").observation["tools"][0]["function"]["name"] == "refund"
    result = env.step({"content": "", "tool_calls": [{"name": "refund", "arguments": {"order": 5}}]})
    assert result.observation["messages"][-1]["role"] == "tool", result
    assert env.step({"content": "Done."}).reward == 1
