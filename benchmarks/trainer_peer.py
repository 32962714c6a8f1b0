"""The `quick` job written with Seq2SeqTrainer: two fine-tunes and four predictions.

It has the care that a practised user would take: dynamic padding, the fused optimizer, no
logging or checkpoints, and predictions sorted by length that encode each question once.
The rows come already shuffled, in whyfor's order, so that both sides take the same batches.
`--tuned` also takes the shortcuts of whyfor's recipe that Trainer has switches for: no dropout,
fixed tables, and (for whyfor's packing) batches grouped by length.
"""

import argparse
import json
import tempfile
from pathlib import Path

import torch
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)

MODEL = "google-t5/t5-small"


def fine_tune(tokenizer, rows, prompt, bf16, tuned):
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL, **({"dropout_rate": 0.0} if tuned else {}))
    for module in model.modules():
        if tuned and isinstance(module, torch.nn.Embedding):
            module.requires_grad_(False)
    examples = [tokenizer(row[prompt], text_target=row["answer"]) for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        arguments = Seq2SeqTrainingArguments(
            folder,
            per_device_train_batch_size=16,
            learning_rate=3e-4,
            num_train_epochs=1,
            optim="adamw_torch_fused",
            train_sampling_strategy="group_by_length" if tuned else "sequential",
            bf16=bf16,
            use_cpu=True,
            seed=0,
            save_strategy="no",
            logging_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        collator = DataCollatorForSeq2Seq(tokenizer, model)
        Seq2SeqTrainer(model, arguments, collator, examples).train()
    return model.eval()


@torch.no_grad()
def accuracy(model, tokenizer, rows, prompt):
    rows = sorted(rows, key=lambda row: len(tokenizer(row[prompt]).input_ids))
    right = 0
    for start in range(0, len(rows), 32):
        batch = rows[start : start + 32]
        inputs = tokenizer([row[prompt] for row in batch], padding=True, return_tensors="pt")
        counts = torch.tensor([len(row["choices"]) for row in batch])
        choices = [choice for row in batch for choice in row["choices"]]
        targets = tokenizer(text_target=choices, padding=True, return_tensors="pt")
        states = model.get_encoder()(**inputs).last_hidden_state
        logits = model(
            encoder_outputs=(states.repeat_interleave(counts, 0),),
            attention_mask=inputs.attention_mask.repeat_interleave(counts, 0),
            decoder_input_ids=model.prepare_decoder_input_ids_from_labels(targets.input_ids),
            use_cache=False,
        ).logits
        steps = logits.float().log_softmax(-1).gather(-1, targets.input_ids[..., None])[..., 0]
        scores = (steps * targets.attention_mask).sum(-1).split(counts.tolist())
        for row, row_scores in zip(batch, scores, strict=True):
            right += row["choices"][row_scores.argmax()] == row["answer"]
    return right / len(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path, help="JSON with `train` and `eval` rows")
    parser.add_argument("out", type=Path)
    parser.add_argument("--bf16", action="store_true")
    parser.add_argument("--tuned", action="store_true")
    options = parser.parse_args()
    rows = json.loads(options.rows.read_text())
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    tokenizer.add_tokens(["<sep>"], special_tokens=True)
    found = {}
    for trained in ("baseline", "infusion"):
        model = fine_tune(tokenizer, rows["train"], trained, options.bf16, options.tuned)
        with torch.autocast("cpu", torch.bfloat16, enabled=options.bf16):
            for asked in ("baseline", "infusion"):
                found[f"{asked}|{trained}"] = accuracy(model, tokenizer, rows["eval"], asked)
    options.out.write_text(json.dumps({"accuracy": found}))


if __name__ == "__main__":
    main()
