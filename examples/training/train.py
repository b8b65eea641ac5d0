"""Fine-tune a model with TRL on the output of `astray export --format sft|dpo`."""

import argparse

import torch
from datasets import load_dataset
from peft import LoraConfig
from transformers import set_seed
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer


def main() -> None:
    """Train on one file, whose columns say which trainer it is for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the exported JSON Lines")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--output", default="tuned", help="where to save the model")
    parser.add_argument("--steps", type=int, default=-1, help="default: one epoch")
    args = parser.parse_args()

    set_seed(0)
    data = load_dataset("json", data_files=args.data, split="train")
    sft, gpu = "completion" in data.column_names, torch.cuda.is_available()
    config, trainer_class = (SFTConfig, SFTTrainer) if sft else (DPOConfig, DPOTrainer)
    options = config(
        output_dir=args.output,
        num_train_epochs=1,
        max_steps=args.steps,
        learning_rate=5e-4 if sft else 1e-5,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=4,
        gradient_checkpointing=gpu,  # it saves memory, and costs time
        max_length=4096,  # a shorter limit cuts off the reply that is to be learnt
        bf16=gpu and torch.cuda.is_bf16_supported(),
        use_cpu=not gpu,
        logging_steps=5,
        save_strategy="no",
    )
    lora = LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", task_type="CAUSAL_LM")
    trainer = trainer_class(args.model, args=options, train_dataset=data, peft_config=lora)
    trainer.train()
    # astray runs a whole model, not an adapter.
    trainer.model.merge_and_unload().save_pretrained(args.output)
    trainer.processing_class.save_pretrained(args.output)


if __name__ == "__main__":
    main()
