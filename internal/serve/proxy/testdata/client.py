"""Drive a proxy with OpenAI's client. Usage: client.py BASE_URL KEY.

The proxy applies `auto`; its model repeats the last message or calls tools.
"""

import sys
from collections.abc import Callable
from typing import cast

import openai
from openai.types.chat import (
    ChatCompletion,
    ChatCompletionFunctionToolParam,
    ChatCompletionMessageParam,
)

Messages = list[ChatCompletionMessageParam]
Tools = list[ChatCompletionFunctionToolParam]

RESTATED = "I visit Oslo and Lima. What shall I pack?"


def expect(got: object, want: object) -> None:
    if got != want:
        raise AssertionError(f"got {got!r}, want {want!r}")


def history() -> Messages:
    return [
        {"role": "user", "content": "What shall I pack?"},
        {"role": "assistant", "content": "Shorts."},
        {"role": "user", "content": "I visit Oslo and Lima."},
    ]


def converse(complete: Callable[[Messages, Tools], ChatCompletion]) -> None:
    messages = history()
    reply = complete(messages, [])
    expect(reply.choices[0].message.content, "Heard: " + RESTATED)
    expect(reply.usage and reply.usage.total_tokens, 16)

    tools: Tools = [{"type": "function", "function": {"name": "weather"}}]
    choice = complete(messages, tools).choices[0]
    calls = [c for c in choice.message.tool_calls or [] if c.type == "function"]
    expect(choice.finish_reason, "tool_calls")
    expect(
        [(c.id, c.function.name, c.function.arguments) for c in calls],
        [("c0", "weather", '{"city":"Oslo"}'), ("c1", "weather", '{"city":"Lima"}')],
    )

    messages.append(cast(ChatCompletionMessageParam, choice.message.model_dump()))
    for call in calls:
        messages.append({"role": "tool", "tool_call_id": call.id, "content": "rain"})
    expect(complete(messages, tools).choices[0].message.content, "Heard: rain")


def main(base_url: str, key: str) -> None:
    client = openai.OpenAI(base_url=base_url, api_key=key, max_retries=0)
    chat = client.chat.completions

    def whole(messages: Messages, tools: Tools) -> ChatCompletion:
        return chat.create(model="any", messages=messages, tools=tools)

    def streamed(messages: Messages, tools: Tools) -> ChatCompletion:
        with chat.stream(
            model="any",
            messages=messages,
            tools=tools,
            stream_options={"include_usage": True},
        ) as stream:
            return stream.get_final_completion()

    converse(whole)
    converse(streamed)
    expect(whole(history(), []).to_dict()["astray"], {"restated": RESTATED})
    expect([model.id for model in client.models.list()], ["team/tiny"])
    try:
        chat.create(model="any", messages=history(), n=2)
    except openai.BadRequestError as error:
        expect("n must be 1" in error.message, True)
    else:
        raise AssertionError("n=2 was accepted")


if __name__ == "__main__":
    main(*sys.argv[1:])
