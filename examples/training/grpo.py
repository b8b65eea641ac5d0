"""Train a model with TRL's GRPO on the episodes of `astray env`. It must offer no tools."""

import argparse
import os
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from datasets import Dataset
from openenv import GenericEnvClient
from trl import GRPOConfig, GRPOTrainer


@dataclass
class Rollout:
    """One episode, as the tokens that the model was shown and sampled."""

    env: Any
    result: Any  # of the last reset or step
    prompt: list[int]
    completion: list[int] = field(default_factory=list)
    mask: list[int] = field(default_factory=list)  # 1 for the model's tokens, which alone carry loss

    def add(self, tokens: list[int], *, own: bool) -> None:
        """Append the model's tokens, or the environment's."""
        self.completion += tokens
        self.mask += [int(own)] * len(tokens)

    def reply(self, tokens: list[int], tokenizer: Any) -> None:
        """Send a reply, and append it and whatever the user says next."""
        seen = len(self.result.observation["messages"]) + 1
        self.result = self.env.step({"content": tokenizer.decode(tokens, skip_special_tokens=True)})
        self.add(tokens, own=True)
        if self.result.done:
            return
        # Only what follows the reply is rendered: to encode the reply again could change its tokens.
        stand_in = [{"role": "user", "content": "."}, {"role": "assistant", "content": "\0"}]
        following = render(tokenizer, stand_in + self.result.observation["messages"][seen:]).partition("\0")[2]
        if tokens[-1] == tokenizer.eos_token_id:
            following = following.removeprefix(tokenizer.eos_token)
        self.add(tokenizer.encode(following, add_special_tokens=False), own=False)


def render(tokenizer: Any, messages: list[dict[str, str]]) -> str:
    """Return the text after which the model writes its next reply."""
    return str(tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))


def sample(trainer: Any, histories: list[list[int]]) -> list[list[int]]:
    """Sample a reply to each history."""
    tokenizer, model = trainer.processing_class, trainer.model
    batch = tokenizer.pad({"input_ids": histories}, padding_side="left", return_tensors="pt").to(model.device)
    model.eval()
    output = model.generate(**batch, generation_config=trainer.generation_config)
    model.train()
    end = tokenizer.eos_token_id
    replies = output[:, batch["input_ids"].shape[1] :].tolist()
    return [reply[: reply.index(end) + 1] if end in reply else reply for reply in replies]


def play(url: str, seeds: list[str], trainer: Any) -> dict[str, Any]:
    """Play an episode for each seed. The trainer repeats a seed for each rollout of its group."""
    tokenizer, rollouts = trainer.processing_class, []
    key = os.environ.get("ASTRAY_ENV_KEY")
    with ExitStack() as stack:
        for seed in seeds:
            client = GenericEnvClient(url, headers={"Authorization": f"Bearer {key}"} if key else None)
            env = stack.enter_context(client.sync())
            first = env.reset(seed=int(seed))
            prompt = tokenizer.encode(render(tokenizer, first.observation["messages"]), add_special_tokens=False)
            rollouts.append(Rollout(env, first, prompt))
        while playing := [r for r in rollouts if not r.result.done]:
            for rollout, tokens in zip(playing, sample(trainer, [r.prompt + r.completion for r in playing])):
                rollout.reply(tokens, tokenizer)
    return {
        "prompt_ids": [r.prompt for r in rollouts],
        "completion_ids": [r.completion for r in rollouts],
        "env_mask": [r.mask for r in rollouts],
        "logprobs": None,  # the trainer computes them
        "episode_reward": [r.result.reward for r in rollouts],
    }


def reward(episode_reward: list[float | None], **_: Any) -> list[float | None]:
    """Pass on the environment's reward. To weigh it yourself, have `play` return the reward_parts."""
    return episode_reward


def main() -> None:
    """Train on a fresh problem at each step."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", default="http://127.0.0.1:8500", help="as astray env prints it")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--output", default="tuned", help="where to save the model")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--group", type=int, default=8, help="rollouts of each problem")
    parser.add_argument("--max-tokens", type=int, default=200, help="of each reply")
    args = parser.parse_args()

    gpu = torch.cuda.is_available()
    config = GRPOConfig(
        output_dir=args.output,
        max_steps=args.steps,
        num_generations=args.group,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=args.group,
        max_completion_length=args.max_tokens,
        generation_kwargs={"use_cache": True},
        bf16=gpu and torch.cuda.is_bf16_supported(),
        use_cpu=not gpu,
        logging_steps=1,
        save_strategy="no",
    )
    seeds = Dataset.from_dict({"prompt": [str(seed) for seed in range(args.steps)]})
    trainer = GRPOTrainer(args.model, reward, config, seeds, rollout_func=partial(play, args.url))
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    main()
