#!/bin/sh
# Fine-tunes a small model on astray's export, and measures it on held-out templates.
# It works in the current folder, and run again, goes on where it stopped.
# It needs astray, llama-server, and a python with: pip install torch trl peft scipy
set -eu
here=$(dirname "$0")
base=HuggingFaceTB/SmolLM2-360M-Instruct

# problems SPLIT MATH WRITING TRAPS prints so many of each.
problems() {
	astray data generate demo --split "$1" --task math --count "$2"
	astray data generate demo --split "$1" --task custom --count "$3"
	astray data generate traps --split "$1" --count "$4"
}

play() { astray run --setting full,sharded --runs 1 --max-tokens 100 "$@"; }

# measure NAME MODEL
measure() {
	play --name "$1" --data held-out.jsonl --model "local/$2"
	astray export "$1" --format turns >"$1.turns.jsonl"
	astray export "$1" --format scores >"$1.scores.jsonl"
}

problems train 84 72 50 >train.jsonl
problems held-out 50 30 70 >held-out.jsonl # 10 of each template

play --name train --data train.jsonl --model "local/$base" --temperature 0.5
measure untuned "$base"

astray export train --format sft >sft.jsonl
python "$here/control.py" sft.jsonl tuned.jsonl control.jsonl
for name in tuned control; do
	if [ ! -d $name ]; then
		python "$here/../train.py" $name.jsonl --model "$base" --output $name.partial
		mv $name.partial $name
	fi
	measure $name ./$name
done

python "$here/table.py"
