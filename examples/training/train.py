"""Fine-tune a model with TRL on the output of `astray export --format sft|dpo`."""

import argparse

import torch
from datasets import load_dataset
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer


def main() -> None:
    """Train on one file, whose columns say which trainer it is for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the exported JSON Lines")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--output", default="tuned", help="where to save the model")
    parser.add_argument("--steps", type=int, default=-1, help="default: one epoch")
    args = parser.parse_args()

    data = load_dataset("json", data_files=args.data, split="train")
    gpu = torch.cuda.is_available()
    options = {
        "output_dir": args.output,
        "num_train_epochs": 1,
        "max_steps": args.steps,
        "per_device_train_batch_size": 1,
        "max_length": 4096,  # a shorter limit cuts off the last reply, which matters most
        "bf16": gpu and torch.cuda.is_bf16_supported(),
        "use_cpu": not gpu,
        "logging_steps": 1,
        "save_strategy": "no",
    }
    if "messages" in data.column_names:
        trainer = SFTTrainer(args.model, args=SFTConfig(**options), train_dataset=data)
    else:
        trainer = DPOTrainer(args.model, args=DPOConfig(**options), train_dataset=data)
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    main()
