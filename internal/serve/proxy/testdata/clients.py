"""Drive proxies with the official clients. Usage: clients.py KEY URL...

Each proxy applies `remind`. Its model repeats the last message. Offered tools,
it calls them, and then says "Rain." if its signed reasoning came back.
"""

import json
import sys
from collections.abc import Callable
from typing import Any, cast

import anthropic
import openai
from anthropic.types import Message
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

RESTATED = "What I have told you so far:\n- What shall I pack?\n\nAnd now:\nI visit Oslo and Lima."
CALLS = [("weather", {"city": "Oslo"}), ("weather", {"city": "Lima"})]


def expect(got: object, want: object) -> None:
    if got != want:
        raise AssertionError(f"got {got!r}, want {want!r}")


def expect_error(kind: type[Exception], words: str, call: Callable[[], object]) -> None:
    try:
        call()
    except kind as error:
        expect(words in str(error), True)
    else:
        raise AssertionError(f"no {kind.__name__}")


def history() -> list[Any]:
    return [
        {"role": "user", "content": "What shall I pack?"},
        {"role": "assistant", "content": "Shorts."},
        {"role": "user", "content": "I visit Oslo and Lima."},
    ]


def use_chat(client: openai.OpenAI, streams: bool) -> None:
    def complete(messages: list[Any], tools: list[Any]) -> ChatCompletion:
        chat = client.chat.completions
        if not streams:
            return chat.create(model="any", messages=messages, tools=tools)
        with chat.stream(
            model="any",
            messages=messages,
            tools=tools,
            stream_options={"include_usage": True},
        ) as stream:
            return stream.get_final_completion()

    messages = history()
    reply = complete(messages, [])
    expect(reply.choices[0].message.content, "Heard: " + RESTATED)
    expect(reply.usage and reply.usage.total_tokens, 16)
    if not streams:
        expect(reply.to_dict()["astray"], {"restated": RESTATED})

    tools = [{"type": "function", "function": {"name": "weather"}}]
    choice = complete(messages, tools).choices[0]
    calls = [c for c in choice.message.tool_calls or [] if c.type == "function"]
    expect(choice.finish_reason, "tool_calls")
    expect([(c.function.name, json.loads(c.function.arguments)) for c in calls], CALLS)

    messages.append(choice.message.model_dump())
    for call in calls:
        messages.append({"role": "tool", "tool_call_id": call.id, "content": "rain"})
    expect(complete(messages, tools).choices[0].message.content, "Rain.")


def use_responses(client: openai.OpenAI, streams: bool) -> None:
    def respond(items: list[Any], tools: list[Any]) -> Response:
        if not streams:
            return client.responses.create(model="any", input=items, tools=tools)
        with client.responses.stream(model="any", input=items, tools=tools) as stream:
            pieces = [e.delta for e in stream if e.type == "response.output_text.delta"]
            response = stream.get_final_response()
        expect("".join(pieces), response.output_text)
        return response

    items = history()
    reply = respond(items, [])
    Response.model_validate(reply.to_dict(warnings=False))
    expect(reply.output_text, "Heard: " + RESTATED)
    expect(reply.usage and reply.usage.total_tokens, 16)
    expect(cast(Any, reply).astray, {"restated": RESTATED})

    tools = [{"type": "function", "name": "weather", "parameters": None}]
    output = respond(items, tools).output
    calls = [item for item in output if item.type == "function_call"]
    expect([(c.name, json.loads(c.arguments)) for c in calls], CALLS)
    expect([o.summary[0].text for o in output if o.type == "reasoning"], ["hm"])

    items += output
    for call in calls:
        items.append({"type": "function_call_output", "call_id": call.call_id, "output": "rain"})
    expect(respond(items, tools).output_text, "Rain.")


def use_messages(client: anthropic.Anthropic, streams: bool) -> None:
    def send(messages: list[Any], tools: list[Any]) -> Message:
        request: dict[str, Any] = {
            "model": "any",
            "max_tokens": 100,
            "messages": messages,
            "tools": tools,
            "thinking": {"type": "adaptive"},
        }
        if not streams:
            return cast(Message, client.messages.create(**request))
        with client.messages.stream(**request) as stream:
            pieces = list(stream.text_stream)
            message = stream.get_final_message()
        expect("".join(pieces), text_of(message))
        return message

    messages = history()
    reply = send(messages, [])
    Message.model_validate(reply.to_dict(warnings=False))
    expect(text_of(reply), "Heard: " + RESTATED)
    expect((reply.usage.input_tokens, reply.usage.output_tokens), (11, 5))

    tools = [{"name": "weather", "input_schema": {"type": "object"}}]
    reply = send(messages, tools)
    calls = [block for block in reply.content if block.type == "tool_use"]
    expect(reply.stop_reason, "tool_use")
    expect([(c.name, c.input) for c in calls], CALLS)
    expect([b.thinking for b in reply.content if b.type == "thinking"], ["hm"])

    results = [{"type": "tool_result", "tool_use_id": c.id, "content": "rain"} for c in calls]
    messages.append({"role": "assistant", "content": reply.content})
    messages.append({"role": "user", "content": results})
    expect(text_of(send(messages, tools)), "Rain.")


def text_of(message: Message) -> str:
    return "".join(block.text for block in message.content if block.type == "text")


def use(url: str, key: str) -> None:
    gpt = openai.OpenAI(base_url=url + "/v1", api_key=key, max_retries=0)
    claude = anthropic.Anthropic(base_url=url, api_key=key, max_retries=0)
    for streams in (False, True):
        use_chat(gpt, streams)
        use_responses(gpt, streams)
        use_messages(claude, streams)

    (model,) = gpt.models.list()
    expect([m.id for m in claude.models.list()], [model.id])
    expect(claude.models.retrieve(model.id).display_name, model.id)
    count = claude.messages.count_tokens(model="any", messages=history())
    expect(count.input_tokens > 10, True)
    expect_error(
        openai.BadRequestError,
        "n must be 1",
        lambda: gpt.chat.completions.create(model="any", messages=history(), n=2),
    )
    expect_error(
        anthropic.AuthenticationError,
        "authentication_error",
        claude.with_options(api_key="wrong").models.list,
    )


if __name__ == "__main__":
    for address in sys.argv[2:]:
        use(address, sys.argv[1])
