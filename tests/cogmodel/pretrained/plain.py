"""A choice's log probability by plain forward passes on one text, without any of our code."""

import torch

# The tiny models' tokenizer puts [CLS] before a text and [SEP] after it.


@torch.no_grad()
def left_to_right(model, tokens, start, carry_on):
    """`carry_on` has the tokens that would make the last word longer. None if it cannot be."""
    logs = model(torch.tensor([tokens]), use_cache=False).logits[0].double().log_softmax(-1)
    total = sum(logs[n - 1, tokens[n]] for n in range(start, len(tokens)))
    return float(total if carry_on is None else total + (1 - logs[-1, carry_on].exp().sum()).log())


def causal(model, tokenizer, item, choice):
    suffixes = tokenizer.convert_tokens_to_ids(["##s", "##ing"])
    tokens, start = tokenizer.encode(f"{item.context} {choice}"), tokenizer.encode(item.context)
    carry_on = None if choice.endswith(".") else suffixes
    return left_to_right(model, tokens[:-1], len(start) - 1, carry_on)


def gpt2(model, tokenizer, context, choice):
    before = f"<|endoftext|>{context}"
    tokens = tokenizer.encode(f"{before} {choice}" if context else before + choice)
    letters = [n for text, n in tokenizer.vocab.items() if text[0].isascii() and text[0].isalnum()]
    carry_on = letters if choice[-1].isalnum() else None
    return left_to_right(model, tokens, len(tokenizer.encode(before)), carry_on)


@torch.no_grad()
def masked(model, tokenizer, item, choice):
    after = item.columns.get("after") or ("" if choice.endswith(".") else "[MASK] .")
    tokens = tokenizer.encode(f"{item.context} {choice} {after}")
    names = tokenizer.convert_ids_to_tokens(tokens)
    start = len(tokenizer.encode(item.context)) - 1
    total = 0
    for place in range(start, start + len(tokenizer.tokenize(choice))):
        hidden, end = torch.tensor([tokens]), place + 1
        while names[end].startswith("##"):
            end += 1
        hidden[0, place:end] = tokenizer.mask_token_id
        total += model(hidden).logits[0, place].log_softmax(0)[tokens[place]].item()
    return total


@torch.no_grad()
def encoder_decoder(model, tokenizer, item, choice):
    source, output = (torch.tensor([tokenizer.encode(text)]) for text in (item.context, choice))
    return -model(source, labels=output).loss.item() * output.shape[1]
